#include "services/planner/dialects/dialect.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace steadyhand::planner {

const Dialect& DialectFor(wire::Api api) {
  switch (api) {
    case wire::API_OPENAI:
      return openai::TheDialect();
    case wire::API_GEMINI:
      return gemini::TheDialect();
    case wire::API_CHAT_COMPLETIONS:
      return chat::TheDialect();
    default:
      return anthropic::TheDialect();
  }
}

std::string PictureUrl(const v1::Frame& picture) {
  return absl::StrCat("data:", picture.image().media_type(), ";base64,", PictureMark(picture));
}

std::string TextOf(const google::protobuf::RepeatedPtrField<v1::Part>& parts) {
  std::string text;
  for (const v1::Part& part : parts) AppendParagraph(text, part.text());
  return text;
}

std::string EffortWord(v1::Effort effort) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::Effort_Name(effort), "EFFORT_"));
}

DeclaredTools ToolsOf(const v1::ConversationStarted& start, const char* schema_key) {
  DeclaredTools tools;
  for (const std::string& text : start.tools()) {
    Json tool = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (!tool.contains("input_schema")) {
      tools.native.push_back(std::move(tool));
      continue;
    }
    tools.functions.push_back({{"name", tool["name"]},
                               {"description", tool["description"]},
                               {schema_key, tool["input_schema"]}});
  }
  return tools;
}

std::string OpenList(Json fields, const wire::ModelInfo& model, absl::string_view list) {
  if (!model.extra_fields().empty()) {
    fields.merge_patch(ParseObject(model.extra_fields()).value_or(Json::object()));
  }
  std::string json = fields.dump();
  json.pop_back();
  return absl::StrCat(json, ",\"", list, "\":[");
}

std::string ItemsOf(const Json& array) {
  const std::string json = array.dump();
  return json.substr(1, json.size() - 2);
}

}  // namespace steadyhand::planner
