// Requests of Chat Completions, in the form that vLLM, llama.cpp and Ollama all take.

#include <absl/strings/str_join.h>

#include "services/planner/dialects/dialect.h"

namespace steadyhand::planner::chat {
namespace {

Json ContentPart(const v1::Part& part) {
  if (!part.has_image()) return {{"type", "text"}, {"text", part.text()}};
  return {{"type", "image_url"}, {"image_url", {{"url", PictureUrl(part.image())}}}};
}

class Completions : public Dialect {
 public:
  Outline Sketch(const Question& question) const override {
    const v1::ModelSettings& settings = question.settings;
    const v1::ConversationStarted& start = question.conversation.start;
    Json fields = {{"model", question.model.provider_id()},
                   {"max_tokens", settings.max_output_tokens()},
                   {"stream", !settings.disable_streaming()}};
    if (!settings.disable_streaming()) fields["stream_options"]["include_usage"] = true;
    if (settings.thinking() == v1::THINKING_DISABLED) {
      // The first is for the model's template. Ollama knows only the second.
      fields["chat_template_kwargs"]["enable_thinking"] = false;
      fields["reasoning_effort"] = "none";
    } else if (settings.effort() != v1::EFFORT_UNSPECIFIED) {
      fields["reasoning_effort"] = EffortWord(settings.effort());
    }
    DeclaredTools tools = ToolsOf(start, "parameters");
    for (Json& function : tools.functions) {
      fields["tools"].push_back({{"type", "function"}, {"function", std::move(function)}});
    }
    if (question.summarizes) fields["tool_choice"] = "none";
    const Json system = {{"role", "system"}, {"content", absl::StrJoin(start.system(), "\n\n")}};
    return {.head = OpenList(std::move(fields), question.model, "messages") + system.dump() + ","};
  }

  std::string WriteMessage(const v1::ConversationStarted& /*start*/,
                           const v1::MessageAdded& message, bool /*marked*/) const override {
    Json messages = Json::array();
    Json content = Json::array();
    for (const v1::ToolResult& result : message.tool_results()) {
      const std::string text = TextOf(result.parts());
      messages.push_back({{"role", "tool"},
                          {"tool_call_id", result.call_id()},
                          {"content", text.empty() ? "OK" : text}});
      // Servers refuse or mangle a picture in a tool's message.
      for (const v1::Part& part : result.parts()) {
        if (part.has_image()) content.push_back(ContentPart(part));
      }
    }
    for (const v1::Part& part : message.parts()) content.push_back(ContentPart(part));
    if (!content.empty()) messages.push_back({{"role", "user"}, {"content", std::move(content)}});
    return ItemsOf(messages);
  }

  std::string WriteReply(const std::string& content, bool /*drop_reasoning*/) const override {
    return content;
  }

  std::unique_ptr<ReplyDecoder> NewDecoder(const Question& question) const override {
    return NewReplyDecoder(question);
  }
};

}  // namespace

const Dialect& TheDialect() {
  static const Completions kDialect;
  return kDialect;
}

}  // namespace steadyhand::planner::chat
