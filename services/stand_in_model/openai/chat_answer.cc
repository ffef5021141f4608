#include "services/stand_in_model/openai/chat_answer.h"

#include <absl/time/clock.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/text.h"
#include "services/stand_in_model/http/delivery.h"
#include "services/stand_in_model/provider/reply_parts.h"

namespace steadyhand::stand_in::openai {
namespace {

std::string XmlParameters(const std::string& arguments) {
  const absl::StatusOr<Document> document = ParseJson(arguments);
  if (!document.ok()) return arguments;
  absl::Status problem;
  std::string xml;
  for (const auto& [name, value] : Node(**document, problem).Members()) {
    absl::StrAppend(&xml, "<parameter=", name, ">\n",
                    value.is_string() ? std::string(value.String()) : value.Dump(),
                    "\n</parameter>\n");
  }
  return problem.ok() ? xml : arguments;
}

// What the model itself writes, which a server without a parser passes on.
std::string RawCall(const std::string& name, const std::string& arguments, ChatStyle::Calls form) {
  return absl::StrCat(
      "<tool_call>\n",
      form == ChatStyle::Calls::kJson
          ? JsonObject({{"name", Quote(name)}, {"arguments", arguments}})
          : absl::StrCat("<function=", name, ">\n", XmlParameters(arguments), "</function>"),
      "\n</tool_call>");
}

std::string FinishReason(const Cue& cue, bool has_calls) {
  const Ending ending = EndingOf(cue);
  if (ending == Ending::kFinished) return has_calls ? "tool_calls" : "stop";
  if (ending == Ending::kOther) return cue.reply.stop_reason;
  return ending == Ending::kRefused ? "content_filter" : "length";
}

JsonFields CallFields(const std::string& id, const std::string& name,
                      const std::string& arguments) {
  return {{"id", Quote(id)},
          {"type", Quote("function")},
          {"function", JsonObject({{"name", Quote(name)}, {"arguments", Quote(arguments)}})}};
}

JsonField OneChoice(const JsonField& content, const std::string& finish_reason) {
  return {"choices",
          JsonList({JsonObject({{"index", 0}, content, {"finish_reason", finish_reason}})})};
}

}  // namespace

ChatAnswer::ChatAnswer(absl::string_view model, const ChatStyle& style, const InputUsage& input,
                       const Cue& cue, const std::vector<Call>& calls)
    : head_(JsonObject({{"id", Quote("chatcmpl-" + RandomHex(12))},
                        {"created", absl::ToUnixSeconds(absl::Now())},
                        {"model", Quote(model)},
                        FutureField(cue)})),
      usage_(JsonObject({{"prompt_tokens", input.total()},
                         {"completion_tokens", OutputTokens(cue.reply)},
                         {"total_tokens", input.total() + OutputTokens(cue.reply)},
                         {"prompt_tokens_details", JsonObject({{"cached_tokens", input.read}})}})),
      reasoning_key_(style.vllm ? "reasoning" : "reasoning_content"),
      seed_(cue.seed),
      unknown_parts_(cue.fault.kind == Fault::Kind::kUnknownParts),
      said_(cue.reply) {
  for (const Call& call : calls) {
    const bool truncated = cue.fault.kind == Fault::Kind::kTruncatedCall && &call == &calls.back();
    const std::string name = call.IsForComputer() ? "computer_use" : call.name;
    const std::string arguments =
        call.IsForComputer() && !call.raw
            ? JsonObject({{"action", Quote(call.name)}, JsonField::AllOf(call.input)})
            : call.input;
    if (style.calls == ChatStyle::Calls::kNative) {
      calls_.push_back(
          {"call_" + RandomHex(12), name, truncated ? FirstHalf(arguments) : arguments});
    } else {
      const std::string text = RawCall(name, arguments, style.calls);
      absl::StrAppend(&said_.text, said_.text.empty() ? "" : "\n",
                      truncated ? FirstHalf(text) : text);
    }
  }
  finish_reason_ = Quote(FinishReason(cue, !calls_.empty()));
}

std::string ChatAnswer::Whole() const {
  std::vector<std::string> calls;
  calls.reserve(calls_.size());
  for (const ToolCall& call : calls_)
    calls.push_back(JsonObject(CallFields(call.id, call.name, call.arguments)));
  const std::string text = QuotedText(said_);
  const std::string message = JsonObject({{"role", Quote("assistant")},
                                          {"content", text.empty() ? "null" : text},
                                          {reasoning_key_, QuotedText({.text = said_.thinking})},
                                          {"tool_calls", calls.empty() ? "" : JsonList(calls)}});
  return JsonObject({JsonField::AllOf(head_),
                     {"object", Quote("chat.completion")},
                     OneChoice({"message", message}, finish_reason_),
                     {"usage", usage_}});
}

std::vector<std::string> ChatAnswer::Events(bool with_usage) const {
  const auto chunk = [&](JsonFields fields) {
    fields.insert(fields.begin(),
                  {JsonField::AllOf(head_), {"object", Quote("chat.completion.chunk")}});
    return SseEvent("", JsonObject(fields));
  };
  std::vector<std::string> events;
  const auto add = [&](const JsonFields& delta) {
    events.push_back(chunk({OneChoice({"delta", JsonObject(delta)}, "null")}));
  };
  add({{"role", Quote("assistant")}, {"content", "null"}});
  if (unknown_parts_) {
    add({{"future_part", "{}"}});
    events.back().insert(0, ": a comment\n");
  }
  for (const std::string& piece : QuotedPieces({.text = said_.thinking}, seed_))
    add({{reasoning_key_, piece}});
  for (const std::string& piece : QuotedPieces(said_, seed_)) add({{"content", piece}});
  for (size_t i = 0; i < calls_.size(); ++i) {
    const auto add_fragment = [&](JsonFields fields) {
      fields.emplace_back("index", i);
      add({{"tool_calls", JsonList({JsonObject(fields)})}});
    };
    add_fragment(CallFields(calls_[i].id, calls_[i].name, ""));
    for (const std::string& piece : QuotedPieces({.text = calls_[i].arguments}, seed_)) {
      add_fragment({{"function", JsonObject({{"arguments", piece}})}});
    }
  }
  // As one event, so that a fault always comes before the finish reason.
  events.push_back(absl::StrCat(chunk({OneChoice({"delta", "{}"}, finish_reason_)}),
                                with_usage ? chunk({{"choices", "[]"}, {"usage", usage_}}) : "",
                                SseEvent("", "[DONE]")));
  return events;
}

}  // namespace steadyhand::stand_in::openai
