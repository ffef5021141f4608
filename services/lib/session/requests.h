#pragma once

#include <string>

#include <absl/status/status.h>
#include <google/protobuf/message.h>

// What all public calls that change state have in common.
namespace steadyhand {

// An empty id passes.
absl::Status CheckRequestId(const std::string& id);

// For a caller's reason or note, which `field` names.
absl::Status CheckRemark(absl::string_view field, const std::string& text);

// The same for equal requests, in whatever order their labels were sent.
std::string DigestOfRequest(const google::protobuf::Message& request);

}  // namespace steadyhand
