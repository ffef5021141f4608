#include "services/stand_in_model/anthropic/answer.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/text.h"
#include "services/stand_in_model/http/delivery.h"
#include "services/stand_in_model/provider/reply_parts.h"

namespace steadyhand::stand_in::anthropic {
namespace {

std::string NewId(absl::string_view prefix) { return Quote(absl::StrCat(prefix, RandomHex(12))); }

// `members` is empty or starts with a comma.
template <typename... Parts>
std::string Object(absl::string_view type, const Parts&... members) {
  return absl::StrCat(R"({"type":")", type, "\"", members..., "}");
}

template <typename... Parts>
std::string Event(absl::string_view type, const Parts&... members) {
  return SseEvent(type, Object(type, members...));
}

JsonField InputFields(const InputUsage& input) {
  return JsonField::AllOf(JsonObject(
      {{"input_tokens", input.uncached},
       {"cache_creation_input_tokens", input.written_5m + input.written_1h},
       {"cache_read_input_tokens", input.read},
       {"cache_creation", JsonObject({{"ephemeral_5m_input_tokens", input.written_5m},
                                      {"ephemeral_1h_input_tokens", input.written_1h}})}}));
}

std::string Transformations(const Binding& binding) {
  std::vector<std::string> entries;
  entries.reserve(binding.dropped.size());
  for (const std::string& path : binding.dropped) {
    entries.push_back(Object("thinking_dropped", R"(,"path":)", Quote(path),
                             R"(,"reason":"prefix_binding_mismatch")"));
  }
  return absl::StrCat(R"(,"input_transformations":[)", absl::StrJoin(entries, ","), "]");
}

}  // namespace

Answer::Answer(const Request& request, const Binding& binding, const InputUsage& input,
               const Cue& cue)
    : random_(cue.seed),
      input_(input),
      unknown_parts_(cue.fault.kind == Fault::Kind::kUnknownParts),
      head_(absl::StrCat(R"(,"id":)", NewId("msg_"), R"(,"role":"assistant","model":)",
                         Quote(request.model_id))) {
  if (request.betas.contains(kBindingBeta)) head_ += Transformations(binding);
  if (unknown_parts_) head_ += R"(,"future_field":{"nested":[1,null]})";
  if (request.max_tokens == 0) {
    SetStop("max_tokens", request);
    return;
  }

  if (request.compacts) {
    AddSummary(request, binding, cue);
    return;
  }

  const Reply& reply = cue.reply;
  if (request.thinking != "disabled" && Thinks(reply)) {
    const std::string thought = ThoughtOf(reply);
    output_tokens_ = thinking_tokens_ = TextTokens(thought);
    AddThinking(request.shows_thinking ? thought : "", binding);
  }
  if (unknown_parts_) AddWhole(Object("future_block", R"(,"z":9007199254740993,"a":"é")"));
  if (!QuotedText(reply).empty()) AddText(reply);
  const bool truncated = cue.fault.kind == Fault::Kind::kTruncatedCall;
  for (const Call& call : reply.calls) {
    AddCall(call, request.legacy_computer, truncated && &call == &reply.calls.back());
  }
  if (reply.stop_reason == "pause_turn") {
    AddWhole(Object("server_tool_use", R"(,"id":)", NewId("srvtoolu_"),
                    R"(,"name":"web_search","input":{})"));
  }
  const std::string usual_reason = reply.calls.empty() ? "end_turn" : "tool_use";
  SetStop(truncated                   ? "max_tokens"
          : reply.stop_reason.empty() ? usual_reason
                                      : reply.stop_reason,
          request);
}

void Answer::AddThinking(const std::string& text, const Binding& binding) {
  const std::string signature = absl::StrCat(R"(,"signature":)", Quote(Sign(binding, text)));
  Content block{.whole = Object("thinking", R"(,"thinking":)", Quote(text), signature),
                .start = Object("thinking", R"(,"thinking":"","signature":"")")};
  for (const absl::string_view piece : SplitText(text, random_)) {
    block.deltas.push_back(Object("thinking_delta", R"(,"thinking":)", Quote(piece)));
  }
  block.deltas.push_back(Object("signature_delta", signature));
  content_.push_back(std::move(block));
}

void Answer::AddSummary(const Request& request, const Binding& binding, const Cue& cue) {
  const Reply& reply = cue.reply;
  if (cue.fault.kind == Fault::Kind::kTruncatedCall) {
    SetStop("max_tokens", request);
  } else if (cue.fault.kind == Fault::Kind::kReply) {
    SetStop(reply.stop_reason.empty() ? "end_turn" : reply.stop_reason, request);
  } else {
    AddWhole(TypedObject("compaction",
                         {{"content", Quote(reply.text)},
                          {"signature", Quote(SignSummary(binding, request.model, reply.text))}}));
    SetStop("compaction", request);
  }
  summary_tokens_ = OutputTokens(reply);
  iterations_ = JsonList(
      {TypedObject("compaction", {InputFields(input_), {"output_tokens", summary_tokens_}})});
  input_ = {};
}

void Answer::AddText(const Reply& reply) {
  Content block{.whole = Object("text", R"(,"text":)", QuotedText(reply)),
                .start = Object("text", R"(,"text":"")")};
  for (const std::string& piece : QuotedPieces(reply, random_())) {
    block.deltas.push_back(Object("text_delta", R"(,"text":)", piece));
  }
  output_tokens_ += TextTokens(reply.text) + TextTokens(reply.raw_text);
  content_.push_back(std::move(block));
}

void Answer::AddCall(const Call& call, bool legacy_computer, bool truncated) {
  const bool legacy = legacy_computer && call.toolset == "computer";
  const bool member = !legacy && !call.toolset.empty();
  std::string input = call.input;
  if (legacy && !call.raw) {
    input.insert(1, absl::StrCat(R"("action":)", Quote(call.name), input == "{}" ? "" : ","));
  }
  const std::string members = absl::StrCat(
      R"(,"id":)", NewId("toolu_"), R"(,"name":)", Quote(legacy ? "computer" : call.name),
      member ? R"(,"toolset_name":)" + Quote(call.toolset) : "",
      R"(,"caller":{"type":"direct"},"input":)");
  Content block{.whole = Object("tool_use", members, truncated ? "{}" : input),
                .start = Object("tool_use", members, "{}")};
  output_tokens_ += TextTokens(call.name) + TextTokens(input);

  if (truncated) input = FirstHalf(input);
  // An input without fields may come as no text at all.
  if (input == "{}" && random_() % 2 == 0) input.clear();
  const std::vector<absl::string_view> pieces =
      member ? std::vector<absl::string_view>{input} : SplitText(input, random_);
  for (const absl::string_view piece : pieces) {
    block.deltas.push_back(Object("input_json_delta", R"(,"partial_json":)", Quote(piece)));
  }
  content_.push_back(std::move(block));
}

void Answer::AddWhole(const std::string& block) { content_.push_back({block, block}); }

void Answer::SetStop(const std::string& reason, const Request& request) {
  stop_ =
      absl::StrCat(R"("stop_reason":)", Quote(reason), R"(,"stop_sequence":)",
                   reason == "stop_sequence" ? Quote(request.first_stop_sequence) : "null",
                   R"(,"stop_details":)",
                   reason == "refusal"
                       ? Object("refusal", R"(,"category":"general_harms")",
                                R"(,"explanation":"The stand-in's script refuses this request.")")
                       : "null",
                   R"(,"container":null)");
}

std::string Answer::Usage(int64_t output_tokens) const {
  return JsonObject({InputFields(input_),
                     {"output_tokens", output_tokens},
                     {"output_tokens_details",
                      JsonObject({{"thinking_tokens", std::min(thinking_tokens_, output_tokens)}})},
                     {"service_tier", Quote("standard")},
                     {"server_tool_use", "null"},
                     {"iterations", iterations_}});
}

std::string Answer::Whole() const {
  const auto append = [](std::string* out, const Content& block) { *out += block.whole; };
  return Object("message", head_, R"(,"content":[)", absl::StrJoin(content_, ",", append), "],",
                stop_, R"(,"usage":)", Usage(output_tokens_));
}

std::vector<std::string> Answer::Events() const {
  std::vector<std::string> events;
  std::mt19937_64 random = random_;
  const auto add = [&](const std::string& event) {
    const bool ping = !events.empty() && random() % 8 == 0;
    events.push_back(ping ? Event("ping") + event : event);
  };
  add(Event("message_start", R"(,"message":)",
            Object("message", head_, R"(,"content":[],"stop_reason":null,"stop_sequence":null)",
                   R"(,"usage":)", Usage(std::min<int64_t>(1, output_tokens_)))));
  for (size_t i = 0; i < content_.size(); ++i) {
    const std::string index = absl::StrCat(R"(,"index":)", i);
    add(Event("content_block_start", index, R"(,"content_block":)", content_[i].start));
    if (unknown_parts_) add(": a comment\n" + Event("future_event", index));
    for (const std::string& delta : content_[i].deltas) {
      add(Event("content_block_delta", index, R"(,"delta":)", delta));
    }
    add(Event("content_block_stop", index));
  }
  // Usage is cumulative, and a null leaves the earlier figure standing.
  add(Event("message_delta", R"(,"delta":{)", stop_, R"(},"usage":{"input_tokens":)",
            input_.uncached, R"(,"cache_creation_input_tokens":null,"cache_read_input_tokens":)",
            input_.read, R"(,"output_tokens":)", output_tokens_,
            R"(,"output_tokens_details":{"thinking_tokens":)", thinking_tokens_, "}",
            iterations_.empty() ? "" : R"(,"iterations":)", iterations_, "}"));
  add(Event("message_stop"));
  return events;
}

}  // namespace steadyhand::stand_in::anthropic
