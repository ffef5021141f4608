#include "services/stand_in_model/provider/reply_parts.h"

#include "services/lib/base/text.h"
#include "services/stand_in_model/http/delivery.h"
#include "services/stand_in_model/provider/usage.h"

namespace steadyhand::stand_in {

Ending EndingOf(const Cue& cue) {
  const std::string& reason = cue.reply.stop_reason;
  if (cue.fault.kind == Fault::Kind::kTruncatedCall ||
      IsAnyOf(reason, {"max_tokens", "model_context_window_exceeded"})) {
    return Ending::kOutOfTokens;
  }
  if (reason == "refusal") return Ending::kRefused;
  return IsAnyOf(reason, {"", "end_turn", "tool_use", "stop_sequence"}) ? Ending::kFinished
                                                                        : Ending::kOther;
}

bool Thinks(const Reply& reply) {
  return reply.may_think && !(reply.text.empty() && reply.raw_text.empty() && reply.calls.empty() &&
                              reply.thinking.empty());
}

std::string ThoughtOf(const Reply& reply) {
  return reply.thinking.empty() ? "Choosing the next step." : reply.thinking;
}

std::string QuotedText(const Reply& reply) {
  if (reply.text.empty() && reply.raw_text.empty()) return "";
  std::string quoted = Quote(reply.text);
  return quoted.insert(quoted.size() - 1, reply.raw_text);
}

std::vector<std::string> QuotedPieces(const Reply& reply, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::string> pieces;
  for (const absl::string_view piece : SplitText(reply.text, random))
    pieces.push_back(Quote(piece));
  if (!reply.raw_text.empty()) pieces.push_back(absl::StrCat("\"", reply.raw_text, "\""));
  return pieces;
}

std::string FirstHalf(absl::string_view text) {
  absl::string_view rest = text;
  while (rest.size() > text.size() / 2) ConsumeCodePoint(rest);
  return std::string(text.substr(0, text.size() - rest.size()));
}

int64_t OutputTokens(const Reply& reply) {
  int64_t tokens = TextTokens(reply.text) + TextTokens(reply.raw_text);
  for (const Call& call : reply.calls) tokens += TextTokens(call.name) + TextTokens(call.input);
  return tokens;
}

JsonField FutureField(const Cue& cue) {
  return {"future_field",
          cue.fault.kind == Fault::Kind::kUnknownParts ? R"({"nested":[1,null]})" : ""};
}

}  // namespace steadyhand::stand_in
