#include "services/gateway/openapi/schemas.h"

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/gateway/openapi/commented_protos.h"

namespace steadyhand::gateway {
namespace {

namespace pb = google::protobuf;
using nlohmann::json;

// "Session" for steadyhand.v1.Session.
template <typename Type>
std::string ComponentName(const Type& type) {
  return type.full_name().substr(type.file()->package().size() + 1);
}

json ReferenceTo(const std::string& name) { return {{"$ref", "#/components/schemas/" + name}}; }

json Typed(const char* type, const char* format) { return {{"type", type}, {"format", format}}; }

json EnumSchema(const pb::EnumDescriptor& type, json& components) {
  std::vector<std::string> names;
  std::string description = CommentOf(type) + "\n";
  for (int i = 0; i < type.value_count(); ++i) {
    names.push_back(type.value(i)->name());
    absl::StrAppend(&description, "\n- `", names.back(), "`: ", CommentOf(*type.value(i)));
  }
  components[ComponentName(type)] = {
      {"type", "string"}, {"enum", names}, {"description", description}};
  return ReferenceTo(ComponentName(type));
}

// For one value, also of a repeated field.
json ValueSchema(const pb::FieldDescriptor& field, json& components) {
  using Field = pb::FieldDescriptor;
  switch (field.cpp_type()) {
    case Field::CPPTYPE_MESSAGE:
      return SchemaOf(*field.message_type(), components);
    case Field::CPPTYPE_ENUM:
      return EnumSchema(*field.enum_type(), components);
    case Field::CPPTYPE_BOOL:
      return {{"type", "boolean"}};
    case Field::CPPTYPE_INT32:
      return Typed("integer", "int32");
    case Field::CPPTYPE_UINT32:
      return Typed("integer", "int64");
    case Field::CPPTYPE_INT64:
      return Typed("string", "int64");
    case Field::CPPTYPE_UINT64:
      return Typed("string", "uint64");
    case Field::CPPTYPE_FLOAT:
      return Typed("number", "float");
    case Field::CPPTYPE_DOUBLE:
      return Typed("number", "double");
    case Field::CPPTYPE_STRING:
      break;
  }
  json schema = {{"type", "string"}};
  if (field.type() == Field::TYPE_BYTES) schema["contentEncoding"] = "base64";
  return schema;
}

// In words, because code generators make poor types of a `oneOf` that is not required.
std::string OneofNotes(const pb::Descriptor& message) {
  std::string notes;
  for (int i = 0; i < message.real_oneof_decl_count(); ++i) {
    const pb::OneofDescriptor& oneof = *message.oneof_decl(i);
    std::vector<std::string> names(oneof.field_count());
    for (int j = 0; j < oneof.field_count(); ++j) names[j] = oneof.field(j)->json_name();
    absl::StrAppend(&notes, "\n\nAt most one of `", absl::StrJoin(names, "`, `"), "`. ",
                    CommentOf(oneof));
  }
  return notes;
}

}  // namespace

json SchemaOf(const pb::Descriptor& message, json& components) {
  if (message.full_name() == "google.protobuf.Timestamp") return Typed("string", "date-time");
  if (message.full_name() == "google.protobuf.Duration") {
    return {{"type", "string"}, {"pattern", R"(^-?[0-9]+(\.[0-9]{1,9})?s$)"}};
  }
  const std::string name = ComponentName(message);
  if (components.contains(name)) return ReferenceTo(name);
  // First, since a field may lead back here.
  components[name] = {{"type", "object"},
                      {"description", CommentOf(message) + OneofNotes(message)}};
  json properties = json::object();
  for (int i = 0; i < message.field_count(); ++i) {
    const pb::FieldDescriptor& field = *message.field(i);
    json schema = SchemaOf(field, components);
    schema["description"] = CommentOf(field);
    properties[field.json_name()] = std::move(schema);
  }
  components[name]["properties"] = std::move(properties);
  return ReferenceTo(name);
}

json SchemaOf(const pb::FieldDescriptor& field, json& components) {
  if (field.is_map()) {
    return {{"type", "object"},
            {"additionalProperties", ValueSchema(*field.message_type()->map_value(), components)}};
  }
  if (field.is_repeated()) return {{"type", "array"}, {"items", ValueSchema(field, components)}};
  return ValueSchema(field, components);
}

}  // namespace steadyhand::gateway
