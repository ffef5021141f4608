#include "services/planner/dialects/reply_decoder.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/planner/dialects/provider_error.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMaxStopDetailBytes = 2000;
// The longest reply of any model, 128,000 tokens, has about 0.5 MB of words.
constexpr size_t kMaxSaidBytes = size_t{2} << 20;
constexpr size_t kMaxJsonBytes = size_t{8} << 20;
// Only the first 64 are run, but each gets a result.
constexpr int kMaxToolCalls = 1024;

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

}  // namespace

void AppendParagraph(std::string& text, const std::string& more) {
  absl::StrAppend(&text, text.empty() || more.empty() ? "" : "\n", more);
}

absl::StatusOr<Json> ReplyDecoder::Read(absl::string_view text) {
  if (text.size() > kMaxJsonBytes) return absl::InvalidArgumentError("its JSON is over 8 MiB");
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
  // Proxies keep a stream alive with empty events.
  if (data.empty() || data == "[DONE]") return absl::OkStatus();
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
  if (event.tool_calls_size() > kMaxToolCalls) {
    return absl::InvalidArgumentError(absl::StrCat("it has over ", kMaxToolCalls, " tool calls"));
  }
  if (!HasDistinctIds(event)) return absl::InvalidArgumentError("tool calls lack distinct ids");
  for (const v1::ToolCall& call : event.tool_calls()) {
    // Mended input would be typed or run as something that the model did not write.
    if (mended_ && absl::StrContains(call.input(), "\uFFFD")) {
      return absl::InvalidArgumentError("a tool call's input is not valid Unicode");
    }
  }
  event.set_stop_detail(Abbreviate(event.stop_detail(), kMaxStopDetailBytes));
  if (event.ByteSizeLong() > kMaxSaidBytes) {
    return absl::InvalidArgumentError("its words and tool calls are over 2 MiB");
  }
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
