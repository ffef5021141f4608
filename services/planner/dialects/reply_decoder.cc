#include "services/planner/dialects/reply_decoder.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMaxStopDetailBytes = 2000;

// Whether every call can be given a result of its own.
bool HasDistinctIds(const v1::ModelReplied& reply) {
  std::set<std::string> ids = {""};
  return std::ranges::all_of(reply.tool_calls(), [&](const v1::ToolCall& call) {
    return ids.insert(call.call_id()).second;
  });
}

// Whether the conversation can go on from this reply.
bool IsKept(const v1::ModelReplied& reply) {
  switch (reply.stop_reason()) {
    case v1::STOP_REASON_TOOL_USE:
      return !reply.tool_calls().empty();
    case v1::STOP_REASON_END_TURN:
    case v1::STOP_REASON_PAUSED:
      return !absl::StripAsciiWhitespace(reply.text()).empty() && reply.tool_calls().empty();
    default:
      return false;
  }
}

bool SaysAny(const std::string& message, std::initializer_list<absl::string_view> phrases) {
  return std::ranges::any_of(
      phrases, [&](absl::string_view phrase) { return absl::StrContains(message, phrase); });
}

}  // namespace

void AppendParagraph(std::string& text, const std::string& more) {
  absl::StrAppend(&text, text.empty() || more.empty() ? "" : "\n", more);
}

absl::Status ReadError(const Json& error) {
  std::string kind;
  for (const char* key : {"type", "status", "code"}) {
    const std::string word = TextMember(error, key);
    if (!word.empty() && word != "error") absl::StrAppend(&kind, word, ": ");
  }
  const std::string message =
      kind + (error.is_string() ? error.get<std::string>() : TextMember(error, "message"));
  if (SaysAny(message,
              {"prompt is too long", "too many images", "context_length_exceeded",
               "maximum context length", "exceed_context_size", "Input is too long",
               "exceeds the maximum number of tokens", "payload size exceeds",
               "image(s) may be provided", "maximum number of images", "request_too_large"})) {
    return absl::OutOfRangeError(message);
  }
  if (SaysAny(kind, {"rate_limit", "slow_down", "RESOURCE_EXHAUSTED", "throttlingException"})) {
    return absl::ResourceExhaustedError(message);
  }
  const bool permanent =
      SaysAny(kind, {"invalid_", "authentication_", "billing_", "permission_", "not_found_",
                     "_violation", "image_too_large", "insufficient_quota", "validationException",
                     "INVALID_ARGUMENT", "PERMISSION_DENIED"});
  return permanent ? absl::FailedPreconditionError(message) : absl::UnavailableError(message);
}

absl::StatusOr<Json> ReplyDecoder::Read(absl::string_view text) {
  const std::string mended = MendJson(text);
  mended_ = mended_ || mended != text;
  ASSIGN_OR_RETURN(Json object, ParseObject(mended));
  if (const Json& error = Member(object, "error");
      !error.is_null() && !Member(object, "output").is_array()) {
    return ReadError(error);
  }
  if (TextMember(object, "type") == "error") return ReadError(object);
  return object;
}

absl::Status ReplyDecoder::TakeEvent(absl::string_view data) {
  if (data == "[DONE]") return absl::OkStatus();
  ASSIGN_OR_RETURN(const Json event, Read(data));
  return OnEvent(event);
}

absl::Status ReplyDecoder::TakeWhole(absl::string_view body) {
  ASSIGN_OR_RETURN(const Json object, Read(body));
  RETURN_IF_ERROR(OnWhole(object));
  if (IsComplete()) return absl::OkStatus();
  return absl::InvalidArgumentError(Quote(Abbreviate(body, 200)) + " is not a model's reply");
}

void ReplyDecoder::SetUsage(int64_t prompt, int64_t cache_read, int64_t cache_write,
                            int64_t output) {
  usage_.set_input_tokens(std::max<int64_t>(prompt - cache_read - cache_write, 0));
  usage_.set_cache_read_tokens(cache_read);
  usage_.set_cache_write_tokens(cache_write);
  usage_.set_output_tokens(output);
}

void ReplyDecoder::Show(bool reasoning, const std::string& text) const {
  if (!text.empty() && !question_.summarizes) question_.on_text(reasoning, text);
}

absl::StatusOr<ReplyDecoder::Reply> ReplyDecoder::Finish() {
  if (!IsComplete()) return absl::UnavailableError("the reply ended before it was complete");
  Reply reply;
  v1::ModelReplied& event = reply.event;
  ASSIGN_OR_RETURN(reply.content, Assemble(event));
  if (!HasDistinctIds(event)) return absl::InvalidArgumentError("tool calls lack distinct ids");
  for (const v1::ToolCall& call : event.tool_calls()) {
    // Mended input would be typed or run as something that the model did not write.
    if (mended_ && absl::StrContains(call.input(), "\uFFFD")) {
      return absl::InvalidArgumentError("a tool call's input is not valid Unicode");
    }
  }
  event.set_stop_detail(Abbreviate(event.stop_detail(), kMaxStopDetailBytes));
  *event.mutable_usage() = usage_;
  if (!IsKept(event)) reply.content.clear();
  if (question_.summarizes &&
      (reply.content.empty() || event.stop_reason() != v1::STOP_REASON_END_TURN)) {
    event.set_stop_reason(v1::STOP_REASON_INCOMPLETE);
    event.set_stop_detail("it gave no summary, and stopped with " + event.stop_detail());
  }
  if (event.stop_reason() != v1::STOP_REASON_TOOL_USE) event.clear_tool_calls();
  return reply;
}

}  // namespace steadyhand::planner
