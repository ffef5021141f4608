#include "services/gateway/api/query.h"

#include <algorithm>
#include <map>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"

namespace steadyhand::gateway {
namespace {

namespace pb = google::protobuf;

// By name, because the OpenAPI file is made from a pool of its own.
bool IsOneValue(const pb::FieldDescriptor& field) {
  const pb::Descriptor* type =
      (field.is_map() ? *field.message_type()->map_value() : field).message_type();
  return type == nullptr || type->full_name() == "google.protobuf.Duration" ||
         type->full_name() == "google.protobuf.Timestamp";
}

void AddParameters(const pb::Descriptor& message, const QueryParameter& parent,
                   std::vector<QueryParameter>& parameters) {
  const char* dot = parent.path.empty() ? "" : ".";
  for (int i = 0; i < message.field_count(); ++i) {
    const pb::FieldDescriptor& field = *message.field(i);
    QueryParameter parameter = parent;
    absl::StrAppend(&parameter.name, dot, field.json_name());
    absl::StrAppend(&parameter.snake_name, dot, field.name());
    parameter.path.push_back(&field);
    const bool recurs = std::ranges::count(parent.path, &field) > 0;
    if (IsOneValue(field)) {
      parameters.push_back(std::move(parameter));
    } else if (!field.is_repeated() && !recurs) {
      AddParameters(*field.message_type(), parameter, parameters);
    }
  }
}

absl::Status UnknownParameter(const std::vector<QueryParameter>& parameters,
                              const std::string& name) {
  std::vector<std::string> known;
  known.reserve(parameters.size());
  for (const QueryParameter& parameter : parameters) {
    known.push_back(parameter.name + (parameter.path.back()->is_map() ? "[KEY]" : ""));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("there is no query parameter ", Quote(Abbreviate(name, 80)),
                   ". This method takes ", known.empty() ? "none" : absl::StrJoin(known, ", ")));
}

// What a query gives for one field: values as JSON, or else fields of its own.
struct GivenField {
  std::vector<std::string> values;
  std::map<const pb::FieldDescriptor*, GivenField> parts;
};

std::string ObjectOf(const GivenField& message) {
  std::vector<std::string> members;
  for (const auto& [field, given] : message.parts) {
    std::string json = given.parts.empty() ? absl::StrJoin(given.values, ",") : ObjectOf(given);
    if (field->is_repeated()) json = field->is_map() ? "{" + json + "}" : "[" + json + "]";
    members.push_back(Quote(field->json_name()) + ":" + json);
  }
  return "{" + absl::StrJoin(members, ",") + "}";
}

}  // namespace

std::vector<QueryParameter> QueryParametersOf(const pb::Descriptor& request) {
  std::vector<QueryParameter> parameters;
  AddParameters(request, {}, parameters);
  return parameters;
}

absl::StatusOr<std::string> QueryAsJson(
    const pb::Descriptor& request, const std::vector<std::pair<std::string, std::string>>& query) {
  const std::vector<QueryParameter> parameters = QueryParametersOf(request);
  GivenField whole;
  for (const auto& [name, value] : query) {
    const std::string stem = name.substr(0, absl::EndsWith(name, "]") ? name.find('[') : name.npos);
    const auto parameter = std::ranges::find_if(parameters, [&](const QueryParameter& known) {
      return known.name == stem || known.snake_name == stem;
    });
    if (parameter == parameters.end() || parameter->path.back()->is_map() != (stem != name)) {
      return UnknownParameter(parameters, name);
    }
    GivenField* given = &whole;
    for (const pb::FieldDescriptor* step : parameter->path) given = &given->parts[step];
    const pb::FieldDescriptor& field = *parameter->path.back();
    if (!field.is_repeated() && !given->values.empty()) {
      return absl::InvalidArgumentError("the query parameter " + Quote(name) + " is given twice");
    }
    // Proto JSON takes every scalar in quotes.
    std::string& json = given->values.emplace_back(Quote(value));
    if (field.is_map()) {
      json.insert(0, Quote(name.substr(stem.size() + 1, name.size() - stem.size() - 2)) + ":");
    }
  }
  return ObjectOf(whole);
}

}  // namespace steadyhand::gateway
