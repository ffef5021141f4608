// Replies of Chat Completions.

#include <map>

#include <absl/strings/str_cat.h>

#include "services/planner/dialects/chat_markup.h"
#include "services/planner/dialects/dialect.h"

namespace steadyhand::planner::chat {
namespace {

v1::StopReason ParseFinishReason(const std::string& word, bool has_calls) {
  if (word == "length") return v1::STOP_REASON_MAX_TOKENS;
  if (word == "repetition") return v1::STOP_REASON_INCOMPLETE;
  if (word == "content_filter") return v1::STOP_REASON_REFUSAL;
  if (word != "stop" && word != "tool_calls") return v1::STOP_REASON_UNSPECIFIED;
  return has_calls ? v1::STOP_REASON_TOOL_USE : v1::STOP_REASON_END_TURN;
}

// Qwen's models say through a call that they are done. Returns its words, or nothing for another.
std::optional<std::string> ClosingWords(const WrittenCall& call) {
  const Json input = ParseObject(call.arguments).value_or(Json());
  const std::string action = TextMember(input, "action");
  const bool closes =
      action == "answer" || (action == "terminate" && TextMember(input, "status") == "success");
  if (call.name != "computer_use" || !closes) return std::nullopt;
  const std::string text = TextMember(input, "text");
  return text.empty() ? "Done." : text;
}

class CompletionDecoder : public ReplyDecoder {
 public:
  using ReplyDecoder::ReplyDecoder;

 private:
  absl::Status OnEvent(const Json& chunk) override {
    const size_t reasoned = reasoning_.size();
    const size_t written = content_.size();
    Add(chunk, "delta");
    Show(true, reasoning_.substr(reasoned));
    // Markup is not for watchers, who get the reply's words once it is complete.
    has_markup_ = has_markup_ || content_.find('<', written) != std::string::npos;
    if (!has_markup_) Show(false, content_.substr(written));
    return absl::OkStatus();
  }

  absl::Status OnWhole(const Json& body) override {
    Add(body, "message");
    return absl::OkStatus();
  }

  void Add(const Json& chunk, const char* key) {
    if (const Json& usage = Member(chunk, "usage"); usage.is_object()) {
      const Json& cache = Member(usage, "prompt_tokens_details");
      SetUsage(CountMember(usage, "prompt_tokens"), CountMember(cache, "cached_tokens"),
               CountMember(cache, "cache_write_tokens"), CountMember(usage, "completion_tokens"));
    }
    const Json& choice = FirstItem(Member(chunk, "choices"));
    const Json& message = Member(choice, key);
    content_ += TextMember(message, "content");
    refusal_ += TextMember(message, "refusal");
    // Some servers send both.
    reasoning_ += TextMember(
        message, Member(message, "reasoning").is_string() ? "reasoning" : "reasoning_content");
    for (const Json& fragment : Member(message, "tool_calls")) AddFragment(fragment);
    if (Member(choice, "finish_reason").is_string()) {
      finish_reason_ = TextMember(choice, "finish_reason");
    }
  }

  void AddFragment(const Json& fragment) {
    const std::string id = TextMember(fragment, "id");
    const Json& function = Member(fragment, "function");
    const std::string name = TextMember(function, "name");
    const auto [place, is_first] =
        places_.try_emplace(CountMember(fragment, "index"), calls_.size());
    // Ollama can give each call of a reply the index 0, and a whole reply has no indexes.
    const bool begins = is_first || (!name.empty() && !fragment.contains("index")) ||
                        (!id.empty() && !name.empty() && id != calls_[place->second].id);
    if (begins) {
      place->second = calls_.size();
      calls_.emplace_back();
    }
    WrittenCall& call = calls_[place->second];
    if (call.id.empty()) call.id = id;
    if (call.name.empty()) call.name = name;
    // Some builds of llama.cpp give an object, and not its text.
    const Json& arguments = Member(function, "arguments");
    call.arguments += arguments.is_object() ? arguments.dump() : TextMember(function, "arguments");
  }

  bool IsComplete() const override { return !finish_reason_.empty(); }

  absl::StatusOr<std::string> Assemble(v1::ModelReplied& event) override {
    if (finish_reason_ == "abort" || finish_reason_ == "error") {
      return absl::UnavailableError("the server ended it with " + finish_reason_);
    }
    const Conversation& conversation = question().conversation;
    const Json functions = ToolsOf(conversation.start, "parameters").functions;
    Markup markup = ReadMarkup(content_, functions);
    if (!calls_.empty()) markup.calls = std::move(calls_);
    for (WrittenCall& call : markup.calls) RestoreTypes(call, functions);
    if (markup.calls.size() == 1 && !question().summarizes) {
      if (const std::optional<std::string> words = ClosingWords(markup.calls.front())) {
        AppendParagraph(markup.text, *words);
        markup.calls.clear();
      }
    }
    AppendParagraph(reasoning_, markup.reasoning);
    event.set_reasoning(reasoning_);
    event.set_text(markup.text);
    Json message = {{"role", "assistant"}, {"content", markup.text}};
    for (const WrittenCall& written : markup.calls) {
      v1::ToolCall& call = *event.add_tool_calls();
      call.set_call_id(!written.id.empty()
                           ? written.id
                           : absl::StrCat("call_", conversation.turns.back().sequence, "_",
                                          event.tool_calls_size()));
      call.set_name(written.name);
      call.set_input(written.arguments.empty() ? "{}" : written.arguments);
      // Servers parse the arguments of earlier calls.
      const Json function = {{"name", call.name()},
                             {"arguments", ParseObject(call.input()).ok() ? call.input() : "{}"}};
      message["tool_calls"].push_back(
          {{"id", call.call_id()}, {"type", "function"}, {"function", function}});
    }
    event.set_stop_reason(ParseFinishReason(finish_reason_, !markup.calls.empty()));
    if (markup.cut_off && finish_reason_ != "length") {
      event.set_stop_reason(v1::STOP_REASON_INCOMPLETE);
    }
    if (!refusal_.empty()) event.set_stop_reason(v1::STOP_REASON_REFUSAL);
    event.set_stop_detail(refusal_.empty() ? finish_reason_ : "refusal: " + refusal_);
    return message.dump();
  }

  std::string content_;
  std::string reasoning_;
  std::string refusal_;
  std::vector<WrittenCall> calls_;
  // For each index, the newest of `calls_` that had it.
  std::map<int64_t, size_t> places_;
  std::string finish_reason_;
  bool has_markup_ = false;
};

}  // namespace

std::unique_ptr<ReplyDecoder> NewReplyDecoder(const Question& question) {
  return std::make_unique<CompletionDecoder>(question);
}

}  // namespace steadyhand::planner::chat
