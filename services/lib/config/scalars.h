#pragma once

#include <string>

#include <absl/status/status.h>
#include <google/protobuf/message.h>

namespace steadyhand::config {

// Whether the field's values are written as one piece of text, as durations and times are too.
bool IsScalar(const google::protobuf::FieldDescriptor& field);

// Sets such a field, or adds to it if it is repeated.
absl::Status StoreScalar(const std::string& text, const google::protobuf::FieldDescriptor& field,
                         google::protobuf::Message& message);

}  // namespace steadyhand::config
