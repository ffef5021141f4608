#pragma once

#include <google/protobuf/descriptor.h>
#include <nlohmann/json.hpp>

// The JSON Schemas of proto JSON. Each function adds the named types that its result refers to,
// however indirectly, to `components`.
namespace steadyhand::gateway {

nlohmann::json SchemaOf(const google::protobuf::Descriptor& message, nlohmann::json& components);
nlohmann::json SchemaOf(const google::protobuf::FieldDescriptor& field, nlohmann::json& components);

}  // namespace steadyhand::gateway
