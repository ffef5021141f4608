#include "services/gateway/openapi/document.h"

#include <string_view>

#include <absl/strings/str_cat.h>

#include "services/gateway/api/methods.h"
#include "services/gateway/api/query.h"
#include "services/gateway/openapi/commented_protos.h"
#include "services/gateway/openapi/schemas.h"
#include "steadyhand/v1/role.pb.h"

namespace steadyhand::gateway {

// The text of fixed_part.json: all that no proto describes.
std::string_view OpenApiFixedPart();

namespace {

namespace pb = google::protobuf;
using nlohmann::json;

json Shared(const std::string& path) { return {{"$ref", "#/components/" + path}}; }

json Content(const char* media_type, json schema) {
  json content;
  content[media_type]["schema"] = std::move(schema);
  return content;
}

json RawBytes(const char* media_type) {
  return Content(media_type, {{"type", "string"}, {"format", "binary"}});
}

json SuccessOf(const Method& method, const pb::MethodDescriptor& rpc, json& schemas) {
  if (method.exports) {
    return {{"description", "The archive. If it fails midway, the answer lacks its last chunk."},
            {"content", RawBytes(kArchiveMediaType)}};
  }
  const json schema = SchemaOf(*rpc.output_type(), schemas);
  if (!method.sends_events) {
    return {{"description", CommentOf(*rpc.output_type())},
            {"content", Content("application/json", schema)}};
  }
  return {{"description",
           "Server-sent events. The data of each unnamed one has this schema. The last is named "
           "`end`, or else `failure` with an error as its data."},
          {"content", Content("text/event-stream", schema)}};
}

// What GET and POST have in common.
json OperationOf(const Method& method, const pb::MethodDescriptor& rpc, json& schemas) {
  const v1::Role role = method.descriptor->options().GetExtension(v1::required_role);
  json operation = {
      {"operationId", absl::StrCat(rpc.service()->name(), "_", rpc.name())},
      {"tags", json::array({rpc.service()->name()})},
      {"summary", rpc.name()},
      {"description", absl::StrCat(CommentOf(rpc), "\n\nNeeds `", v1::Role_Name(role), "`.")},
      {"parameters", json::array()}};
  operation["responses"] = {{"200", SuccessOf(method, rpc, schemas)},
                            {"default", Shared("responses/Error")}};
  json& parameters = operation["parameters"];
  if (method.request_id != nullptr) parameters.push_back(Shared("parameters/IdempotencyKey"));
  if (method.after_sequence != nullptr) parameters.push_back(Shared("parameters/LastEventId"));
  return operation;
}

json PostOf(const Method& method, const pb::MethodDescriptor& rpc, json& schemas) {
  json post = OperationOf(method, rpc, schemas);
  post["requestBody"]["required"] = true;
  post["requestBody"]["content"] =
      method.raw_body != nullptr
          ? RawBytes("application/octet-stream")
          : Content("application/json", SchemaOf(*rpc.input_type(), schemas));
  return post;
}

json GetOf(const Method& method, const pb::MethodDescriptor& rpc, json& schemas) {
  json get = OperationOf(method, rpc, schemas);
  get["operationId"] = get["operationId"].get<std::string>() + "ByQuery";
  for (const QueryParameter& parameter : QueryParametersOf(*rpc.input_type())) {
    const pb::FieldDescriptor& field = *parameter.path.back();
    get["parameters"].push_back({{"name", parameter.name},
                                 {"in", "query"},
                                 {"description", CommentOf(field)},
                                 {"style", field.is_map() ? "deepObject" : "form"},
                                 {"explode", true},
                                 {"schema", SchemaOf(field, schemas)}});
  }
  return get;
}

}  // namespace

std::string OpenApiDocument(const std::string& version) {
  json document = json::parse(OpenApiFixedPart());
  document["info"]["version"] = version;
  json& schemas = document["components"]["schemas"];
  for (const Method& method : Methods()) {
    const pb::MethodDescriptor& rpc = WithComments(*method.descriptor);
    if (rpc.index() == 0) {
      document["tags"].push_back(
          {{"name", rpc.service()->name()}, {"description", CommentOf(*rpc.service())}});
    }
    json& path = document["paths"]["/v1/" + method.name];
    path["post"] = PostOf(method, rpc, schemas);
    if (method.only_reads) path["get"] = GetOf(method, rpc, schemas);
  }
  return document.dump(2) + "\n";
}

}  // namespace steadyhand::gateway
