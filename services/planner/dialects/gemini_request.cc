// Requests of Gemini's generateContent.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/planner/dialects/dialect.h"

namespace steadyhand::planner::gemini {
namespace {

Json InlineData(const v1::Frame& picture) {
  return {
      {"inlineData", {{"mimeType", picture.image().media_type()}, {"data", PictureMark(picture)}}}};
}

Json FunctionResponse(const v1::ToolResult& result) {
  Json answer = Json::object();
  if (!absl::StartsWith(result.call_id(), kOwnIdPrefix)) answer["id"] = result.call_id();
  answer["name"] = result.name();
  const std::string text = TextOf(result.parts());
  Json response = {{result.is_error() ? "error" : "output", text.empty() ? "OK" : text}};
  // Some models refuse a computer action's response without one.
  if (result.toolset() == "computer") response["url"] = "about:blank";
  if (!result.approved_checks().empty()) response["safety_acknowledgement"] = "true";
  answer["response"] = std::move(response);
  for (const v1::Part& part : result.parts()) {
    if (part.has_image()) answer["parts"].push_back(InlineData(part.image()));
  }
  return {{"functionResponse", std::move(answer)}};
}

class GenerateContent : public Dialect {
 public:
  Outline Sketch(const Question& question) const override {
    const v1::ModelSettings& settings = question.settings;
    Json fields = Json::object();
    for (const std::string& text : question.conversation.start.system()) {
      fields["systemInstruction"]["parts"].push_back({{"text", text}});
    }
    DeclaredTools tools = ToolsOf(question.conversation.start, "parametersJsonSchema");
    tools.native.push_back({{"functionDeclarations", std::move(tools.functions)}});
    fields["tools"] = std::move(tools.native);
    if (question.summarizes) fields["toolConfig"]["functionCallingConfig"]["mode"] = "NONE";

    Json thinking = {{"includeThoughts", settings.thinking() != v1::THINKING_DISABLED}};
    if (settings.thinking() == v1::THINKING_DISABLED) {
      thinking["thinkingLevel"] = "MINIMAL";
    } else if (settings.effort() != v1::EFFORT_UNSPECIFIED) {
      thinking["thinkingLevel"] = absl::AsciiStrToUpper(EffortWord(settings.effort()));
    }
    fields["generationConfig"] = {{"maxOutputTokens", settings.max_output_tokens()},
                                  {"thinkingConfig", std::move(thinking)}};
    return {.head = OpenList(std::move(fields), question.model, "contents")};
  }

  std::string WriteMessage(const v1::ConversationStarted& /*start*/,
                           const v1::MessageAdded& message, bool /*marked*/) const override {
    Json parts = Json::array();
    for (const v1::ToolResult& result : message.tool_results()) {
      parts.push_back(FunctionResponse(result));
    }
    for (const v1::Part& part : message.parts()) {
      parts.push_back(part.has_image() ? InlineData(part.image()) : Json({{"text", part.text()}}));
    }
    return Json({{"role", "user"}, {"parts", std::move(parts)}}).dump();
  }

  std::string WriteReply(const std::string& content, bool /*drop_reasoning*/) const override {
    return absl::StrCat(R"({"role":"model","parts":)", content, "}");
  }

  std::unique_ptr<ReplyDecoder> NewDecoder(const Question& question) const override {
    return NewReplyDecoder(question);
  }
};

}  // namespace

const Dialect& TheDialect() {
  static const GenerateContent kDialect;
  return kDialect;
}

}  // namespace steadyhand::planner::gemini
