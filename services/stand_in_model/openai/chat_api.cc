#include "services/stand_in_model/openai/chat_api.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/stand_in_model/openai/chat_answer.h"
#include "services/stand_in_model/openai/conventions.h"
#include "services/stand_in_model/openai/vocabularies.h"
#include "services/stand_in_model/provider/prompt.h"
#include "services/stand_in_model/provider/reply_parts.h"

namespace steadyhand::stand_in::openai {
namespace {

constexpr absl::string_view kContextExceeded = "exceed_context_size_error";

void ReadChatContent(const Node& content, absl::string_view role, const ElidedBody& body,
                     Prompt& prompt) {
  if (content.is_string()) return prompt.AddText(content.String());
  for (const Node& part : content.Items()) {
    if (part.Required("type").OneOf({"text", "image_url"}) == "text") {
      prompt.AddText(part.Required("text").String());
    } else if (role == "user") {
      prompt.AddImageUrl(part.Required("image_url").Required("url"), body);
    } else {
      part.Fail(
          absl::StrCat("Images are allowed only in user messages, not in ", role, " messages."));
    }
  }
}

void ReadChatMessages(const Node& messages, const ElidedBody& body, Prompt& prompt) {
  std::set<absl::string_view> open_calls;
  const auto require_answered = [&](const Node& place) {
    if (open_calls.empty()) return;
    place.Fail(absl::StrCat("No tool message answers the call ", *open_calls.begin(), "."));
  };
  const std::vector<Node> items = messages.Items();
  if (items.empty()) messages.Fail("At least one message is required");
  for (const Node& message : items) {
    const absl::string_view role =
        message.Required("role").OneOf({"system", "developer", "user", "assistant", "tool"});
    prompt.AddPiece(role == "assistant"               ? Prompt::Source::kModel
                    : IsAnyOf(role, {"user", "tool"}) ? Prompt::Source::kUser
                                                      : Prompt::Source::kSystem,
                    message, /*opens_reply=*/true);
    if (role != "tool") {
      require_answered(message);
    } else if (open_calls.erase(message.Required("tool_call_id").String()) == 0) {
      message["tool_call_id"].Fail("The preceding assistant message has no such open call.");
    }
    if (role != "assistant") message["tool_calls"].Forbid();
    const std::vector<Node> calls = message["tool_calls"].Items();
    ReadChatContent(calls.empty() ? message.Required("content") : message["content"], role, body,
                    prompt);
    for (const Node& call : calls) {
      open_calls.insert(call.Required("id").String());
      call.Required("type").OneOf({"function"});
      call.Required("function").Required("name").String();
      // Both servers parse them, to fill in the model's template.
      const Node arguments = call["function"].Required("arguments");
      if (!ParseJson(arguments.String()).ok())
        arguments.Fail("Failed to parse tool call arguments as JSON");
    }
  }
  require_answered(messages);
}

// Qwen has no screenshot action, and needs no substitute after an action that is answered with one.
std::vector<Call> WithoutClosingScreenshots(const std::vector<Call>& calls) {
  std::vector<Call> kept;
  for (const Call& call : calls) {
    const bool needless = call.IsForComputer() && call.name == "screenshot" && !call.native &&
                          !kept.empty() && kept.back().IsForComputer();
    if (!needless) kept.push_back(call);
  }
  return kept;
}

// Like those servers, it ignores fields that it does not know.
class ChatResponder : public BearerResponder {
 public:
  using BearerResponder::BearerResponder;

  absl::StatusOr<Accepted> Read(const Json& document, const ElidedBody& body) override {
    absl::Status problem;
    const Node root(document, problem);
    model_ = root.Required("model").String();
    stream_ = root["stream"].Bool();
    with_usage_ = root["stream_options"]["include_usage"].Bool();
    if (!stream_ && style().vllm) root["stream_options"].Forbid();
    root["max_tokens"].Integer(1, 1);
    std::set<absl::string_view> names;
    for (const Node& tool : root["tools"].Items()) {
      tool.Required("type").OneOf({"function"});
      ReadFunction(tool.Required("function"), names);
    }
    Transcript& transcript = prompt_.transcript();
    if (const Node choice = root["tool_choice"]; !choice.is_object() || !style().vllm) {
      transcript.forbids_calls = choice.OneOf({"none", "auto", "required"}) == "none";
    }
    prompt_.AddPiece(Prompt::Source::kSystem, root["tools"]);
    ReadChatMessages(root.Required("messages"), body, prompt_);
    // A client of a server without a parser declares its tools in the system prompt.
    transcript.asks_for_verdict =
        names.contains(kVerdictTool) ||
        (names.empty() && absl::StrContains(transcript.system_text, Quote(kVerdictTool)));
    RETURN_IF_ERROR(problem);
    RETURN_IF_ERROR(CheckLimits(context().script.limits));
    return Accepted{transcript, stream_, prompt_.images()};
  }

  int64_t RatedTokens() const override { return prompt_.tokens(); }

  absl::StatusOr<Rendering> Render(const Cue& cue) override {
    ASSIGN_OR_RETURN(
        const std::vector<Call> calls,
        Translate(WithoutClosingScreenshots(cue.reply.calls), QwenVocabulary(style().coordinates),
                  prompt_.transcript().screenshot));
    const InputUsage input = prompt_.UseCache(context().cache, absl::StrCat("chat ", model_), 0, 1);
    const ChatAnswer answer(model_, style(), input, cue, calls);
    return Rendering{stream_ ? answer.Events(with_usage_) : std::vector{answer.Whole()}, input,
                     OutputTokens(cue.reply)};
  }

  ErrorReply Describe(const Failure& failure) const override {
    ErrorReply error = PlainError(failure);
    JsonFields fields = {{"message", Quote(error.message)},
                         {"param", style().vllm ? "null" : ""},
                         {"code", failure.code == kSpendLimit ? Quote("insufficient_quota")
                                                              : absl::StrCat(error.status)}};
    absl::string_view type = ErrorType(error.status);
    if (failure.code == kContextExceeded && !style().vllm) {
      type = kContextExceeded;
      fields.emplace_back("n_prompt_tokens", prompt_.tokens());
      fields.emplace_back("n_ctx", context().script.limits.context_tokens);
    }
    error.body = JsonObject({{"error", TypedObject(type, fields)}});
    error.event = SseEvent("", error.body);
    error.headers = RetryHeaders(failure);
    return error;
  }

 private:
  const ChatStyle& style() const { return context().script.chat; }

  const char* ErrorType(int status) const {
    if (status == 429) return "rate_limit_error";
    if (status == 401) return "authentication_error";
    if (style().vllm) return status >= 500 ? "InternalServerError" : "BadRequestError";
    return status == 503   ? "unavailable_error"
           : status >= 500 ? "server_error"
                           : "invalid_request_error";
  }

  absl::Status CheckLimits(const Limits& limits) const {
    if (prompt_.images() > limits.images) {
      return absl::InvalidArgumentError(
          absl::StrCat("At most ", limits.images, " image(s) may be provided in one prompt."));
    }
    if (prompt_.tokens() <= limits.context_tokens) return absl::OkStatus();
    if (style().vllm && prompt_.images() > 0) {
      return absl::InvalidArgumentError(absl::StrCat(
          "The decoder prompt (length ", prompt_.tokens(),
          ") is longer than the maximum model length of ", limits.context_tokens, "."));
    }
    const std::string message =
        style().vllm
            ? absl::StrCat("This model's maximum context length is ", limits.context_tokens,
                           " tokens. However, your request has ", prompt_.tokens(),
                           " input tokens. Please reduce the length of the input messages.")
            : absl::StrCat("request (", prompt_.tokens(),
                           " tokens) exceeds the available context size (", limits.context_tokens,
                           " tokens), try increasing it");
    return WithReason(absl::InvalidArgumentError(message), kContextExceeded);
  }

  Prompt prompt_;
  absl::string_view model_;
  bool stream_ = false;
  bool with_usage_ = false;
};

}  // namespace

std::unique_ptr<Responder> NewChatResponder(const Context& context) {
  return std::make_unique<ChatResponder>(context);
}

}  // namespace steadyhand::stand_in::openai
