#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <google/protobuf/descriptor.h>

#include "services/lib/rpc/credentials.h"

// Calls that know a method only by its descriptor.
namespace steadyhand::access_check {

using Method = google::protobuf::MethodDescriptor;

// Sends a request in protobuf's text format, and returns the first answer in that format.
absl::StatusOr<std::string> CallAny(const std::string& address, const rpc::Credentials& credentials,
                                    const Method& method, const std::string& request);

// The methods of the port's services, as its reflection names those. gRPC's own are left out.
absl::StatusOr<std::vector<const Method*>> MethodsServedAt(const std::string& address,
                                                           const rpc::Credentials& credentials);

std::vector<const Method*> MethodsOf(const google::protobuf::ServiceDescriptor& service);

// The answer, or the error with its reason.
std::string Show(const absl::StatusOr<std::string>& answer);

}  // namespace steadyhand::access_check
