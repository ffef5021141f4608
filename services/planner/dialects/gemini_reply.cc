// Replies of Gemini's generateContent. A stream is a row of replies, whose parts add up.

#include <algorithm>
#include <map>

#include <absl/strings/str_cat.h>

#include "services/planner/dialects/dialect.h"

namespace steadyhand::planner::gemini {
namespace {

v1::StopReason ParseFinishReason(const std::string& word, bool has_calls) {
  static const std::map<std::string, v1::StopReason> kReasons = {
      {"MAX_TOKENS", v1::STOP_REASON_MAX_TOKENS},
      {"MALFORMED_FUNCTION_CALL", v1::STOP_REASON_INCOMPLETE},
      {"MALFORMED_RESPONSE", v1::STOP_REASON_INCOMPLETE},
      {"UNEXPECTED_TOOL_CALL", v1::STOP_REASON_INCOMPLETE},
      {"CONTINUATION", v1::STOP_REASON_INCOMPLETE},
      {"TOO_MANY_TOOL_CALLS", v1::STOP_REASON_INCOMPLETE},
      {"OTHER", v1::STOP_REASON_INCOMPLETE},
      {"SAFETY", v1::STOP_REASON_REFUSAL},
      {"IMAGE_SAFETY", v1::STOP_REASON_REFUSAL},
      {"PROHIBITED_CONTENT", v1::STOP_REASON_REFUSAL},
      {"BLOCKLIST", v1::STOP_REASON_REFUSAL},
      {"RECITATION", v1::STOP_REASON_REFUSAL},
      {"SPII", v1::STOP_REASON_REFUSAL},
      {"LANGUAGE", v1::STOP_REASON_REFUSAL},
      {"ESCALATION", v1::STOP_REASON_REFUSAL},
      {"PUP_LIMITED_DISABLED", v1::STOP_REASON_REFUSAL},
  };
  if (word == "STOP") return has_calls ? v1::STOP_REASON_TOOL_USE : v1::STOP_REASON_END_TURN;
  const auto reason = kReasons.find(word);
  return reason == kReasons.end() ? v1::STOP_REASON_UNSPECIFIED : reason->second;
}

bool IsThought(const Json& part) { return Member(part, "thought") == true; }

class ContentDecoder : public ReplyDecoder {
 public:
  using ReplyDecoder::ReplyDecoder;

 private:
  absl::Status OnEvent(const Json& chunk) override {
    const size_t before = parts_.size();
    Add(chunk);
    for (size_t i = before; i < parts_.size(); ++i) {
      Show(IsThought(parts_[i]), TextMember(parts_[i], "text"));
    }
    return absl::OkStatus();
  }

  absl::Status OnWhole(const Json& body) override {
    Add(body);
    return absl::OkStatus();
  }

  void Add(const Json& chunk) {
    if (const Json& usage = Member(chunk, "usageMetadata"); usage.contains("promptTokenCount")) {
      SetUsage(
          CountMember(usage, "promptTokenCount") + CountMember(usage, "toolUsePromptTokenCount"),
          CountMember(usage, "cachedContentTokenCount"), 0,
          CountMember(usage, "candidatesTokenCount") + CountMember(usage, "thoughtsTokenCount"));
    }
    block_reason_ += TextMember(Member(chunk, "promptFeedback"), "blockReason");
    const Json& candidate = FirstItem(Member(chunk, "candidates"));
    for (const Json& part : Member(Member(candidate, "content"), "parts")) {
      // Streams end with an empty part, which the API refuses to read.
      if (part.is_object() && part != Json({{"text", ""}})) parts_.push_back(part);
    }
    if (!Member(candidate, "finishReason").is_string()) return;
    finish_reason_ = TextMember(candidate, "finishReason");
    finish_message_ = TextMember(candidate, "finishMessage");
  }

  bool IsComplete() const override { return !finish_reason_.empty() || !block_reason_.empty(); }

  absl::StatusOr<std::string> Assemble(v1::ModelReplied& event) override {
    if (!block_reason_.empty()) {
      event.set_stop_reason(v1::STOP_REASON_REFUSAL);
      event.set_stop_detail("the prompt was blocked: " + block_reason_);
      return "";
    }
    const DeclaredTools tools = ToolsOf(question().conversation.start, "parameters");
    for (const Json& part : parts_) {
      *(IsThought(part) ? event.mutable_reasoning() : event.mutable_text()) +=
          TextMember(part, "text");
      if (part.contains("functionCall")) AddCall(part["functionCall"], tools, event);
    }
    event.set_stop_reason(ParseFinishReason(finish_reason_, !event.tool_calls().empty()));
    event.set_stop_detail(
        absl::StrCat(finish_reason_, finish_message_.empty() ? "" : ": ", finish_message_));
    return parts_.dump();
  }

  static void AddCall(const Json& fields, const DeclaredTools& tools, v1::ModelReplied& event) {
    v1::ToolCall& call = *event.add_tool_calls();
    call.set_call_id(TextMember(fields, "id"));
    if (call.call_id().empty()) {
      call.set_call_id(absl::StrCat(kOwnIdPrefix, event.tool_calls_size()));
    }
    call.set_name(TextMember(fields, "name"));
    call.set_input(fields.contains("args") ? fields["args"].dump() : "{}");
    // Nothing else tells the computer's functions from ours.
    const bool declared =
        std::any_of(tools.functions.begin(), tools.functions.end(),
                    [&](const Json& tool) { return tool["name"] == call.name(); });
    if (!declared && !tools.native.empty()) call.set_toolset("computer");
  }

  Json parts_ = Json::array();
  std::string finish_reason_;
  std::string finish_message_;
  std::string block_reason_;
};

}  // namespace

std::unique_ptr<ReplyDecoder> NewReplyDecoder(const Question& question) {
  return std::make_unique<ContentDecoder>(question);
}

}  // namespace steadyhand::planner::gemini
