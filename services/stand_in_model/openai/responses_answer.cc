#include "services/stand_in_model/openai/responses_answer.h"

#include <utility>

#include <absl/time/clock.h>

#include "services/lib/base/text.h"
#include "services/stand_in_model/http/delivery.h"
#include "services/stand_in_model/openai/item_ids.h"
#include "services/stand_in_model/provider/reply_parts.h"
#include "services/stand_in_model/script/seal.h"

namespace steadyhand::stand_in::openai {
namespace {

JsonField Status(absl::string_view status) { return {"status", Quote(status)}; }

}  // namespace

ResponsesAnswer::ResponsesAnswer(const Settings& settings, const InputUsage& input, const Cue& cue,
                                 const std::vector<Call>& calls)
    : input_(input), seed_(cue.seed), unknown_parts_(cue.fault.kind == Fault::Kind::kUnknownParts) {
  const Reply& reply = cue.reply;
  const bool reasons = settings.reasons && Thinks(reply);
  tag_ = NewTag(reasons);
  head_ = JsonObject({{"id", Quote("resp_" + RandomHex(12))},
                      {"object", Quote("response")},
                      {"created_at", absl::ToUnixSeconds(absl::Now())},
                      {"model", Quote(settings.model)},
                      {"error", "null"},
                      {"parallel_tool_calls", "true"},
                      {"tools", settings.tools},
                      {"tool_choice", settings.tool_choice},
                      FutureField(cue)});
  if (reasons) {
    reasoning_tokens_ = TextTokens(ThoughtOf(reply));
    AddReasoning(settings.shows_reasoning ? ThoughtOf(reply) : "");
  }
  output_tokens_ = reasoning_tokens_ + OutputTokens(reply);
  if (unknown_parts_) {
    const std::string id = NextId("fu");
    const std::string item =
        TypedObject("future_item", {{"id", Quote(id)}, {"z", "9007199254740993"}});
    items_.push_back({id, item, item});
  }
  const Ending ending = EndingOf(cue);
  // Commentary with no call is this API's pause.
  const bool pauses = reply.stop_reason == "pause_turn";
  if (ending == Ending::kRefused || !QuotedText(reply).empty()) {
    AddMessage(reply, ending == Ending::kRefused, calls.empty() && !pauses);
  }
  if (ending != Ending::kRefused) AddCalls(calls, cue);
  if (ending == Ending::kOutOfTokens) incomplete_reason_ = "max_output_tokens";
  if (ending == Ending::kOther && !pauses) incomplete_reason_ = reply.stop_reason;
}

std::string ResponsesAnswer::NextId(absl::string_view kind) const {
  return ItemId(kind, tag_, items_.size());
}

void ResponsesAnswer::AddReasoning(const std::string& summary) {
  const std::string id = NextId("rs");
  const std::string sealed = Seal(kReasoningSeal, id);
  const auto item = [&](const std::vector<std::string>& parts, const std::string& encrypted) {
    return TypedObject(
        "reasoning",
        {{"id", Quote(id)}, {"summary", JsonList(parts)}, {"encrypted_content", Quote(encrypted)}});
  };
  const auto part = [](const std::string& text) {
    return TypedObject("summary_text", {{"text", Quote(text)}});
  };
  // Only the finished item has all of its encrypted content.
  Item reasoning{id, item({}, FirstHalf(sealed)), item({}, sealed)};
  if (!summary.empty()) {
    reasoning.done = item({part(summary)}, sealed);
    const auto add = [&](const char* type, const JsonField& field) {
      reasoning.events.push_back(
          {absl::StrCat("reasoning_summary_", type), {{"summary_index", 0}, field}});
    };
    add("part.added", {"part", part("")});
    for (const std::string& piece : QuotedPieces({.text = summary}, seed_))
      add("text.delta", {"delta", piece});
    add("text.done", {"text", Quote(summary)});
    add("part.done", {"part", part(summary)});
  }
  items_.push_back(std::move(reasoning));
}

void ResponsesAnswer::AddMessage(const Reply& reply, bool refuses, bool final) {
  const std::string id = NextId("msg");
  const Reply said = QuotedText(reply).empty() ? Reply{.text = "I can't help with that."} : reply;
  const std::string type = refuses ? "refusal" : "output_text";
  const char* key = refuses ? "refusal" : "text";
  const auto part = [&](const std::string& quoted) {
    return TypedObject(type, {{key, quoted}, {"annotations", refuses ? "" : "[]"}});
  };
  const auto item = [&](const char* status, const std::vector<std::string>& parts) {
    return TypedObject("message", {{"id", Quote(id)},
                                   {"role", Quote("assistant")},
                                   Status(status),
                                   {"phase", Quote(final ? "final_answer" : "commentary")},
                                   {"content", JsonList(parts)}});
  };
  const std::string text = QuotedText(said);
  Item message{id, item("in_progress", {}), item("completed", {part(text)})};
  const JsonField index("content_index", 0);
  const JsonField logprobs("logprobs", refuses ? "" : "[]");
  message.events.push_back({"content_part.added", {index, {"part", part(Quote(""))}}});
  for (const std::string& piece : QuotedPieces(said, seed_)) {
    message.events.push_back({type + ".delta", {index, {"delta", piece}, logprobs}});
  }
  message.events.push_back({type + ".done", {index, {key, text}, logprobs}});
  message.events.push_back({"content_part.done", {index, {"part", part(text)}}});
  items_.push_back(std::move(message));
}

void ResponsesAnswer::AddCalls(const std::vector<Call>& calls, const Cue& cue) {
  std::string safety_check = cue.reply.safety_check;
  std::vector<std::string> actions;
  for (size_t i = 0; i < calls.size(); ++i) {
    const Call& call = calls[i];
    const bool last = i + 1 == calls.size();
    const bool truncated = last && cue.fault.kind == Fault::Kind::kTruncatedCall;
    if (!call.IsForComputer()) {
      AddFunctionCall(call, truncated);
      continue;
    }
    actions.push_back(call.raw ? call.input
                               : TypedObject(call.name, {JsonField::AllOf(call.input)}));
    if (last || !calls[i + 1].IsForComputer()) {
      AddComputerCall(std::exchange(actions, {}), std::exchange(safety_check, ""), truncated);
    }
  }
}

void ResponsesAnswer::AddComputerCall(const std::vector<std::string>& actions,
                                      const std::string& safety_check, bool truncated) {
  const std::string id = NextId("cu");
  const std::string call_id =
      absl::StrCat(NextId("call"), safety_check.empty() ? "" : kCheckedCall);
  const std::string check = JsonObject({{"id", Quote(SafetyCheckId(call_id))},
                                        {"code", Quote("malicious_instructions")},
                                        {"message", Quote(safety_check)}});
  // An empty list is sent, as the SDK's type demands, though it may not come back.
  const std::string checks = safety_check.empty() ? "[]" : JsonList({check});
  const auto item = [&](const char* status, const std::string& list) {
    return TypedObject("computer_call", {{"id", Quote(id)},
                                         {"call_id", Quote(call_id)},
                                         Status(status),
                                         {"actions", list},
                                         {"pending_safety_checks", checks}});
  };
  items_.push_back({id, item("in_progress", "[]"),
                    item(truncated ? "incomplete" : "completed", JsonList(actions))});
}

void ResponsesAnswer::AddFunctionCall(const Call& call, bool truncated) {
  const std::string id = NextId("fc");
  const std::string arguments = truncated ? FirstHalf(call.input) : call.input;
  const auto item = [&](const char* status, const std::string& text) {
    return TypedObject("function_call", {{"id", Quote(id)},
                                         {"call_id", Quote(NextId("call"))},
                                         Status(status),
                                         {"name", Quote(call.name)},
                                         {"arguments", Quote(text)}});
  };
  Item function{id, item("in_progress", ""),
                item(truncated ? "incomplete" : "completed", arguments)};
  for (const std::string& piece : QuotedPieces({.text = arguments}, seed_)) {
    function.events.push_back({"function_call_arguments.delta", {{"delta", piece}}});
  }
  function.events.push_back({"function_call_arguments.done", {{"arguments", Quote(arguments)}}});
  items_.push_back(std::move(function));
}

std::string ResponsesAnswer::Response(absl::string_view status, const JsonFields& fields) const {
  return JsonObject(
      {JsonField::AllOf(head_), Status(status), JsonField::AllOf(JsonObject(fields))});
}

std::string ResponsesAnswer::Whole() const {
  std::vector<std::string> output;
  output.reserve(items_.size());
  for (const Item& item : items_) output.push_back(item.done);
  const std::string usage =
      JsonObject({{"input_tokens", input_.total()},
                  {"input_tokens_details",
                   JsonObject({{"cached_tokens", input_.read}, {"cache_write_tokens", 0}})},
                  {"output_tokens", output_tokens_},
                  {"output_tokens_details", JsonObject({{"reasoning_tokens", reasoning_tokens_}})},
                  {"total_tokens", input_.total() + output_tokens_}});
  const bool complete = incomplete_reason_.empty();
  return Response(complete ? "completed" : "incomplete",
                  {{"incomplete_details",
                    complete ? "null" : JsonObject({{"reason", Quote(incomplete_reason_)}})},
                   {"output", JsonList(output)},
                   {"usage", usage}});
}

std::vector<std::string> ResponsesAnswer::Events() const {
  std::vector<std::string> events;
  const auto add = [&](const std::string& name, JsonFields fields) {
    fields.emplace_back("sequence_number", events.size());
    events.push_back(SseEvent("response." + name, TypedObject("response." + name, fields)));
  };
  const JsonField begun("response", Response("in_progress", {{"output", "[]"}}));
  add("created", {begun});
  add("in_progress", {begun});
  for (size_t i = 0; i < items_.size(); ++i) {
    const Item& item = items_[i];
    const JsonField index("output_index", i);
    add("output_item.added", {index, {"item", item.added}});
    if (unknown_parts_) {
      add("future_event", {index});
      events.back().insert(0, ": a comment\n");
    }
    for (const Event& event : item.events) {
      add(event.type,
          {{"item_id", Quote(item.id)}, index, JsonField::AllOf(JsonObject(event.fields))});
    }
    add("output_item.done", {index, {"item", item.done}});
  }
  add(incomplete_reason_.empty() ? "completed" : "incomplete", {{"response", Whole()}});
  return events;
}

}  // namespace steadyhand::stand_in::openai
