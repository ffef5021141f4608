#include "services/stand_in_model/gemini/answer.h"

#include <utility>

#include <absl/strings/ascii.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/text.h"
#include "services/stand_in_model/gemini/contents.h"
#include "services/stand_in_model/provider/reply_parts.h"
#include "services/stand_in_model/script/seal.h"

namespace steadyhand::stand_in::gemini {
namespace {

std::string FinishReason(const Cue& cue) {
  const Ending ending = EndingOf(cue);
  if (ending == Ending::kOther) return absl::AsciiStrToUpper(cue.reply.stop_reason);
  return ending == Ending::kFinished  ? "STOP"
         : ending == Ending::kRefused ? "SAFETY"
                                      : "MAX_TOKENS";
}

std::string CallJson(const Call& call, const std::string& safety_check) {
  const std::string decision = JsonObject(
      {{"decision", Quote("require_confirmation")}, {"explanation", Quote(safety_check)}});
  return JsonObject({{"id", Quote(RandomHex(6))},
                     {"name", Quote(call.name)},
                     {"args", safety_check.empty() ? call.input
                                                   : JsonObject({JsonField::AllOf(call.input),
                                                                 {"safety_decision", decision}})}});
}

std::vector<std::string> PartsOf(const Form& form, const Cue& cue, const std::vector<Call>& calls) {
  const Reply& reply = cue.reply;
  std::vector<std::string> parts;
  if (form.shows_thoughts && Thinks(reply)) {
    parts.push_back(JsonObject({{"text", Quote(ThoughtOf(reply))}, {"thought", "true"}}));
  }
  if (cue.fault.kind == Fault::Kind::kUnknownParts) parts.emplace_back(R"({"futurePart":{"z":1}})");
  // It goes on the first call, or else on the last part.
  std::string signature = Quote(Seal(kThoughtSeal, RandomHex(8)));
  const std::string text = QuotedText(reply);
  const bool signs_text = calls.empty() && !text.empty();
  if (form.stream) {
    for (const std::string& piece : QuotedPieces(reply, cue.seed))
      parts.push_back(JsonObject({{"text", piece}}));
    if (signs_text)
      parts.push_back(JsonObject({{"text", Quote("")}, {"thoughtSignature", signature}}));
  } else if (!text.empty()) {
    parts.push_back(
        JsonObject({{"text", text}, {"thoughtSignature", signs_text ? signature : ""}}));
  }
  std::string safety_check = reply.safety_check;
  for (const Call& call : calls) {
    parts.push_back(
        JsonObject({{"functionCall",
                     CallJson(call, call.IsForComputer() ? std::exchange(safety_check, "") : "")},
                    {"thoughtSignature", std::exchange(signature, "")}}));
  }
  return parts;
}

}  // namespace

Rendering RenderAnswer(const Form& form, const InputUsage& input, const Cue& cue,
                       std::vector<Call> calls) {
  // A call comes whole or not at all.
  if (cue.fault.kind == Fault::Kind::kTruncatedCall && !calls.empty()) calls.pop_back();
  const int64_t thoughts = Thinks(cue.reply) ? TextTokens(ThoughtOf(cue.reply)) : 0;
  Rendering rendering{.input = input, .output_tokens = thoughts + OutputTokens(cue.reply)};
  const std::string usage =
      JsonObject({{"promptTokenCount", input.total()},
                  {"cachedContentTokenCount", input.read == 0 ? "" : absl::StrCat(input.read)},
                  {"candidatesTokenCount", OutputTokens(cue.reply)},
                  {"thoughtsTokenCount", thoughts},
                  {"totalTokenCount", input.total() + rendering.output_tokens}});
  const std::string id = Quote(RandomHex(12));
  const auto add = [&](const std::vector<std::string>& parts, bool last) {
    const std::string candidate = JsonObject(
        {{"content",
          JsonObject({{"role", Quote("model")}, {"parts", parts.empty() ? "" : JsonList(parts)}})},
         {"finishReason", last ? Quote(FinishReason(cue)) : ""},
         {"index", 0}});
    const std::string json = JsonObject({{"candidates", JsonList({candidate})},
                                         {"usageMetadata", last ? usage : ""},
                                         {"modelVersion", Quote(form.model)},
                                         {"responseId", id},
                                         FutureField(cue)});
    // Google ends its lines with a carriage return too.
    rendering.events.push_back(form.stream ? absl::StrCat("data: ", json, "\r\n\r\n") : json);
  };
  const std::vector<std::string> parts = PartsOf(form, cue, calls);
  if (form.stream) {
    for (const std::string& part : parts) add({part}, false);
  }
  add(form.stream ? std::vector<std::string>() : parts, true);
  return rendering;
}

}  // namespace steadyhand::stand_in::gemini
