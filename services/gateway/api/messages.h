#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>

#include "services/gateway/api/methods.h"
#include "services/gateway/http/exchange.h"

// Messages of any type, from and to HTTP.
namespace steadyhand::gateway {

std::unique_ptr<google::protobuf::Message> NewMessage(const google::protobuf::Descriptor& type);

// The method's request, from the query or the body, and from the headers that stand for a field.
absl::StatusOr<std::unique_ptr<google::protobuf::Message>> ReadRequest(const Method& method,
                                                                       Exchange& exchange);

// Proto JSON, on one line.
absl::StatusOr<std::string> ToJson(const google::protobuf::Message& message);

}  // namespace steadyhand::gateway
