// Requests of OpenAI's Responses API. Nothing is stored there, so each holds the whole history.

#include <algorithm>
#include <ranges>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/planner/dialects/dialect.h"

namespace steadyhand::planner::openai {
namespace {

// One white pixel. A computer call's output must hold a picture, also once it is pruned.
constexpr const char* kBlankPicture =
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mP4DwABAQEAHLCM"
    "mQAAAABJRU5ErkJggg==";

Json InputText(const std::string& text) { return {{"type", "input_text"}, {"text", text}}; }

// The output has no place for words, so they go to `remarks`.
Json ComputerOutput(const v1::ToolResult& result, Json& remarks) {
  std::string picture = kBlankPicture;
  for (const v1::Part& part : result.parts()) {
    if (part.has_image()) picture = PictureUrl(part.image());
  }
  if (const std::string text = TextOf(result.parts()); !text.empty() && text != "OK") {
    remarks.push_back(InputText(absl::StrCat("About the call ", result.call_id(), ": ", text)));
  }
  Json output = {
      {"type", "computer_call_output"},
      {"call_id", result.call_id()},
      {"output",
       {{"type", "computer_screenshot"}, {"image_url", picture}, {"detail", "original"}}}};
  if (!result.approved_checks().empty()) {
    output["acknowledged_safety_checks"] = Json::parse(result.approved_checks(), nullptr, false);
  }
  return output;
}

// What goes into the user's message. A function's output is text, so its pictures do too.
std::vector<const v1::Part*> LooseParts(const v1::MessageAdded& message) {
  std::vector<const v1::Part*> parts;
  for (const v1::ToolResult& result : message.tool_results()) {
    for (const v1::Part& part : result.parts()) {
      if (part.has_image() && result.toolset() != "computer") parts.push_back(&part);
    }
  }
  for (const v1::Part& part : message.parts()) parts.push_back(&part);
  return parts;
}

// Beside the computer tool, the messages may hold only one picture. Without it, they keep all of
// theirs: a message that changes is a miss of the prompt cache.
bool TakesOnePicture(const v1::ConversationStarted& start) {
  return !start.computer_tool().empty();
}

// A history must be sent back with the image settings under which it was answered.
Json ImageSettingsOf(const Question& question) {
  for (const Turn& turn : std::views::reverse(question.conversation.turns)) {
    if (const auto* reply = std::get_if<v1::BlobRef>(&turn.content)) {
      return Member(Json::parse(question.read_blob(*reply).value_or(""), nullptr, false), "image");
    }
  }
  return Json();
}

class Responses : public Dialect {
 public:
  Outline Sketch(const Question& question) const override {
    const v1::ModelSettings& settings = question.settings;
    const Conversation& conversation = question.conversation;
    Json fields = {{"model", question.model.provider_id()},
                   {"stream", !settings.disable_streaming()},
                   {"store", false},
                   {"include", {"reasoning.encrypted_content"}},
                   {"max_output_tokens", settings.max_output_tokens()},
                   {"instructions", absl::StrJoin(conversation.start.system(), "\n\n")}};
    if (settings.thinking() == v1::THINKING_DISABLED) {
      fields["reasoning"]["effort"] = "none";
    } else {
      fields["reasoning"]["summary"] = "auto";
      if (settings.effort() != v1::EFFORT_UNSPECIFIED) {
        fields["reasoning"]["effort"] = EffortWord(settings.effort());
      }
    }
    DeclaredTools tools = ToolsOf(conversation.start, "parameters");
    for (Json& function : tools.functions) {
      function["type"] = "function";
      function["strict"] = false;
      tools.native.push_back(std::move(function));
    }
    fields["tools"] = std::move(tools.native);
    if (question.summarizes) fields["tool_choice"] = "none";
    if (Json image = ImageSettingsOf(question); !image.is_null())
      fields["image"] = std::move(image);

    Outline outline{.head = OpenList(std::move(fields), question.model, "input")};
    if (!TakesOnePicture(conversation.start)) return outline;
    for (const Turn& turn : std::views::reverse(conversation.turns)) {
      const auto* message = std::get_if<v1::MessageAdded>(&turn.content);
      if (message == nullptr || std::ranges::none_of(LooseParts(*message), &v1::Part::has_image)) {
        continue;
      }
      outline.marked.insert(turn.sequence);
      break;
    }
    return outline;
  }

  std::string WriteMessage(const v1::ConversationStarted& start, const v1::MessageAdded& message,
                           bool marked) const override {
    Json items = Json::array();
    Json content = Json::array();
    for (const v1::ToolResult& result : message.tool_results()) {
      const std::string text = TextOf(result.parts());
      items.push_back(result.toolset() == "computer"
                          ? ComputerOutput(result, content)
                          : Json({{"type", "function_call_output"},
                                  {"call_id", result.call_id()},
                                  {"output", text.empty() ? "OK" : text}}));
    }
    const std::vector<const v1::Part*> parts = LooseParts(message);
    auto pictures_left = std::ranges::count_if(parts, &v1::Part::has_image);
    for (const v1::Part* loose : parts) {
      const v1::Part& part = *loose;
      if (part.has_image() && (!TakesOnePicture(start) || (--pictures_left == 0 && marked))) {
        content.push_back({{"type", "input_image"},
                           {"image_url", PictureUrl(part.image())},
                           {"detail", "original"}});
      } else {
        content.push_back(InputText(part.has_image() ? kPictureRemoved : part.text()));
      }
    }
    if (!content.empty()) items.push_back({{"role", "user"}, {"content", std::move(content)}});
    return ItemsOf(items);
  }

  std::string WriteReply(const std::string& content, bool /*drop_reasoning*/) const override {
    Json items = Member(Json::parse(content, nullptr, /*allow_exceptions=*/false), "output");
    for (Json& item : items) {
      if (!item.is_object()) continue;
      // The API writes these, and does not read them.
      item.erase("created_by");
      if (Member(item, "pending_safety_checks").empty()) item.erase("pending_safety_checks");
    }
    return ItemsOf(items);
  }

  std::unique_ptr<ReplyDecoder> NewDecoder(const Question& question) const override {
    return NewReplyDecoder(question);
  }
};

}  // namespace

const Dialect& TheDialect() {
  static const Responses kDialect;
  return kDialect;
}

}  // namespace steadyhand::planner::openai
