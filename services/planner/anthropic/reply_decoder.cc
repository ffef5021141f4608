#include "services/planner/anthropic/reply_decoder.h"

#include <map>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/blobs.h"
#include "services/planner/json/json.h"

namespace steadyhand::planner::anthropic {
namespace {

constexpr size_t kMaxBlocks = 4096;

struct Block {
  Json fields;
  // A tool call's input exactly as it was streamed.
  std::string input;
  bool open = true;
};

v1::StopReason ParseStopReason(const std::string& word) {
  static const std::map<std::string, v1::StopReason> kReasons = {
      {"tool_use", v1::STOP_REASON_TOOL_USE},
      {"end_turn", v1::STOP_REASON_END_TURN},
      {"stop_sequence", v1::STOP_REASON_END_TURN},
      {"max_tokens", v1::STOP_REASON_MAX_TOKENS},
      {"pause_turn", v1::STOP_REASON_PAUSED},
      {"refusal", v1::STOP_REASON_REFUSAL},
      {"model_context_window_exceeded", v1::STOP_REASON_CONTEXT_FULL},
      {"schema_enforcement_failed", v1::STOP_REASON_INCOMPLETE},
      {"server_timeout", v1::STOP_REASON_INCOMPLETE},
  };
  const auto reason = kReasons.find(word);
  return reason == kReasons.end() ? v1::STOP_REASON_UNSPECIFIED : reason->second;
}

// Counts are cumulative: a later one replaces the earlier, unless it is null.
void UpdateUsage(v1::Usage& usage, const Json& counts) {
  const auto latest = [&](const char* key, int64_t earlier) {
    return Member(counts, key).is_null() ? earlier : CountMember(counts, key);
  };
  usage.set_input_tokens(latest("input_tokens", usage.input_tokens()));
  usage.set_output_tokens(latest("output_tokens", usage.output_tokens()));
  usage.set_cache_read_tokens(latest("cache_read_input_tokens", usage.cache_read_tokens()));
  usage.set_cache_write_tokens(latest("cache_creation_input_tokens", usage.cache_write_tokens()));
}

absl::Status StreamError(const Json& error) {
  static const std::set<std::string> kPermanent = {"invalid_request_error", "authentication_error",
                                                   "billing_error", "permission_error",
                                                   "not_found_error"};
  const std::string type = TextMember(error, "type");
  const std::string message = absl::StrCat(type, ": ", TextMember(error, "message"));
  return kPermanent.contains(type) ? absl::FailedPreconditionError(message)
                                   : absl::UnavailableError(message);
}

// The block as later requests repeat it. A streamed input keeps its bytes.
std::string Echo(const Block& block) {
  if (block.input.empty()) return block.fields.dump();
  Json fields = block.fields;
  fields.erase("input");
  std::string json = fields.dump();
  json.pop_back();
  const std::string input = MendJson(block.input);
  // The API takes only an object. The call's result tells the model what it really wrote.
  return absl::StrCat(json, R"(,"input":)", ParseObject(input).ok() ? input : "{}", "}");
}

v1::ToolCall ToToolCall(const Block& block) {
  v1::ToolCall call;
  call.set_call_id(TextMember(block.fields, "id"));
  call.set_toolset(TextMember(block.fields, "toolset_name"));
  call.set_name(TextMember(block.fields, "name"));
  call.set_input(block.input.empty() ? Member(block.fields, "input").dump() : block.input);
  return call;
}

void AppendParagraph(std::string& text, const std::string& more) {
  absl::StrAppend(&text, text.empty() || more.empty() ? "" : "\n", more);
}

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
      return !reply.text().empty() && reply.tool_calls().empty();
    default:
      return false;
  }
}

}  // namespace

struct ReplyDecoder::Assembly {
  absl::Status AddBlock(const Json& fields, bool open) {
    if (TextMember(fields, "type").empty()) {
      return absl::InvalidArgumentError("a content block has no type");
    }
    if (blocks.size() == kMaxBlocks) return absl::InvalidArgumentError("too many content blocks");
    blocks.push_back({.fields = fields, .open = open});
    return absl::OkStatus();
  }

  absl::StatusOr<Block*> OpenBlock(const Json& event) {
    const size_t index = CountMember(event, "index");
    if (index < blocks.size() && blocks[index].open) return &blocks[index];
    return absl::InvalidArgumentError(absl::StrCat("content block ", index, " is not open"));
  }

  void AddDelta(Block& block, const Json& delta) const {
    const std::string type = TextMember(delta, "type");
    if (type == "text_delta" || type == "thinking_delta") {
      const char* key = type == "text_delta" ? "text" : "thinking";
      const std::string text = TextMember(delta, key);
      if (!block.fields[key].is_string()) block.fields[key] = "";
      block.fields[key].get_ref<std::string&>() += text;
      if (!text.empty()) on_text(type == "thinking_delta", text);
    } else if (type == "input_json_delta") {
      block.input += TextMember(delta, "partial_json");
    } else if (type == "signature_delta") {
      block.fields["signature"] = TextMember(delta, "signature");
    } else if (type == "citations_delta") {
      if (!block.fields["citations"].is_array()) block.fields["citations"] = Json::array();
      block.fields["citations"].push_back(Member(delta, "citation"));
    }
  }

  void NoteStop(const Json& source) {
    if (Member(source, "stop_reason").is_string()) stop_reason = TextMember(source, "stop_reason");
    const Json& details = Member(source, "stop_details");
    for (const char* key : {"category", "explanation"}) {
      const std::string text = TextMember(details, key);
      if (!text.empty()) absl::StrAppend(&stop_explanation, ": ", text);
    }
  }

  std::function<void(bool, const std::string&)> on_text;
  std::vector<Block> blocks;
  v1::Usage usage;
  std::string stop_reason;
  std::string stop_explanation;
  bool complete = false;
};

ReplyDecoder::ReplyDecoder(std::function<void(bool, const std::string&)> on_text)
    : assembly_(new Assembly{.on_text = std::move(on_text)}) {}

ReplyDecoder::~ReplyDecoder() = default;

const v1::Usage& ReplyDecoder::usage() const { return assembly_->usage; }

absl::Status ReplyDecoder::TakeEvent(absl::string_view data) {
  if (assembly_->complete) return absl::OkStatus();
  const std::string mended = MendJson(data);
  ASSIGN_OR_RETURN(const Json event, ParseObject(mended));
  const bool holds_input = !Member(Member(event, "delta"), "partial_json").is_null() ||
                           !Member(Member(event, "content_block"), "input").is_null();
  // Mended input would be typed or run as something that the model did not write.
  if (holds_input && mended != data)
    return absl::InvalidArgumentError("a tool's input is not valid Unicode");
  const std::string type = TextMember(event, "type");
  if (type == "error") return StreamError(Member(event, "error"));
  if (type == "message_start") {
    UpdateUsage(assembly_->usage, Member(Member(event, "message"), "usage"));
  } else if (type == "content_block_start") {
    if (CountMember(event, "index") != std::ssize(assembly_->blocks)) {
      return absl::InvalidArgumentError("a content block is missing or repeated");
    }
    return assembly_->AddBlock(Member(event, "content_block"), /*open=*/true);
  } else if (type == "content_block_delta") {
    ASSIGN_OR_RETURN(Block* const block, assembly_->OpenBlock(event));
    assembly_->AddDelta(*block, Member(event, "delta"));
  } else if (type == "content_block_stop") {
    ASSIGN_OR_RETURN(Block* const block, assembly_->OpenBlock(event));
    block->open = false;
  } else if (type == "message_delta") {
    assembly_->NoteStop(Member(event, "delta"));
    UpdateUsage(assembly_->usage, Member(event, "usage"));
  } else if (type == "message_stop") {
    assembly_->complete = true;
  }
  return absl::OkStatus();
}

absl::Status ReplyDecoder::TakeWhole(absl::string_view body) {
  const std::string mended = MendJson(body);
  ASSIGN_OR_RETURN(const Json message, ParseObject(mended));
  if (!Member(message, "content").is_array()) {
    return absl::InvalidArgumentError(Quote(Abbreviate(body, 200)) + " is not a message");
  }
  UpdateUsage(assembly_->usage, Member(message, "usage"));
  for (const Json& fields : Member(message, "content")) {
    // A mended input is not what the model meant, so it must not be acted on.
    const std::string input = Member(fields, "input").dump();
    if (mended != body && input.find("\uFFFD") != std::string::npos) {
      return absl::InvalidArgumentError("a tool call's input is not valid Unicode");
    }
    RETURN_IF_ERROR(assembly_->AddBlock(fields, /*open=*/false));
  }
  assembly_->NoteStop(message);
  assembly_->complete = true;
  return absl::OkStatus();
}

absl::StatusOr<Reply> ReplyDecoder::Finish(std::string raw, absl::string_view media_type) const {
  if (!assembly_->complete || assembly_->stop_reason.empty()) {
    return absl::UnavailableError("the reply ended before it was complete");
  }
  Reply reply;
  v1::ModelReplied& event = reply.event;
  event.set_stop_reason(ParseStopReason(assembly_->stop_reason));
  event.set_stop_detail(Abbreviate(assembly_->stop_reason + assembly_->stop_explanation, 2000));
  *event.mutable_usage() = assembly_->usage;
  std::vector<std::string> content;
  for (const Block& block : assembly_->blocks) {
    const std::string type = TextMember(block.fields, "type");
    if (type == "text") {
      const std::string text = TextMember(block.fields, "text");
      // The API writes blank text blocks, and refuses to read them.
      if (absl::StripAsciiWhitespace(text).empty()) continue;
      AppendParagraph(*event.mutable_text(), text);
    } else if (type == "thinking") {
      AppendParagraph(*event.mutable_reasoning(), TextMember(block.fields, "thinking"));
    } else if (type == "tool_use") {
      if (block.open && event.stop_reason() == v1::STOP_REASON_TOOL_USE) {
        return absl::InvalidArgumentError("a tool call was never closed");
      }
      *event.add_tool_calls() = ToToolCall(block);
    }
    content.push_back(Echo(block));
  }
  if (!HasDistinctIds(event)) return absl::InvalidArgumentError("tool calls lack distinct ids");

  *event.mutable_raw() = reply.blobs.emplace_back(MakeBlob(std::move(raw), media_type)).ref();
  if (IsKept(event)) {
    std::string json = absl::StrCat("[", absl::StrJoin(content, ","), "]");
    *event.mutable_content() =
        reply.blobs.emplace_back(MakeBlob(std::move(json), "application/json")).ref();
  }
  if (event.stop_reason() != v1::STOP_REASON_TOOL_USE) event.clear_tool_calls();
  return reply;
}

}  // namespace steadyhand::planner::anthropic
