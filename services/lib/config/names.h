#pragma once

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <google/protobuf/descriptor.h>

// Finds a schema's names as people spell them. An error suggests the nearest, or lists them all.
namespace steadyhand::config {

// `holder` is the field that holds this `type`, or null. Since `key` may only be indented
// wrongly, the error says if it is known one level further out or in.
absl::StatusOr<const google::protobuf::FieldDescriptor*> FindField(
    const google::protobuf::Descriptor& type, const google::protobuf::FieldDescriptor* holder,
    absl::string_view key);

absl::StatusOr<const google::protobuf::EnumValueDescriptor*> FindEnumValue(
    const google::protobuf::EnumDescriptor& type, absl::string_view word);

}  // namespace steadyhand::config
