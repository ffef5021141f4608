// Replies of Anthropic's Messages API.

#include <map>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/status.h"
#include "services/planner/dialects/dialect.h"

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

// Counts are cumulative: a later one replaces the earlier, unless it is null. A compaction's are
// only in its iterations.
void UpdateUsage(v1::Usage& usage, const Json& counts) {
  const Json& iterations = Member(counts, "iterations");
  const auto latest = [&](const char* key, int64_t earlier) {
    if (!iterations.is_array() || iterations.empty()) {
      return Member(counts, key).is_null() ? earlier : CountMember(counts, key);
    }
    int64_t sum = 0;
    for (const Json& iteration : iterations) sum += CountMember(iteration, key);
    return sum;
  };
  usage.set_input_tokens(latest("input_tokens", usage.input_tokens()));
  usage.set_output_tokens(latest("output_tokens", usage.output_tokens()));
  usage.set_cache_read_tokens(latest("cache_read_input_tokens", usage.cache_read_tokens()));
  usage.set_cache_write_tokens(latest("cache_creation_input_tokens", usage.cache_write_tokens()));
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

class MessageDecoder : public ReplyDecoder {
 public:
  using ReplyDecoder::ReplyDecoder;

 private:
  absl::Status OnEvent(const Json& event) override {
    if (stopped_) return absl::OkStatus();
    const std::string type = TextMember(event, "type");
    if (type == "message_start") {
      UpdateUsage(mutable_usage(), Member(Member(event, "message"), "usage"));
    } else if (type == "content_block_start") {
      if (CountMember(event, "index") != std::ssize(blocks_)) {
        return absl::InvalidArgumentError("a content block is missing or repeated");
      }
      return AddBlock(Member(event, "content_block"), /*open=*/true);
    } else if (type == "content_block_delta") {
      ASSIGN_OR_RETURN(Block* const block, OpenBlock(event));
      AddDelta(*block, Member(event, "delta"));
    } else if (type == "content_block_stop") {
      ASSIGN_OR_RETURN(Block* const block, OpenBlock(event));
      block->open = false;
    } else if (type == "message_delta") {
      NoteStop(Member(event, "delta"));
      UpdateUsage(mutable_usage(), Member(event, "usage"));
    } else if (type == "message_stop") {
      stopped_ = true;
    }
    return absl::OkStatus();
  }

  absl::Status OnWhole(const Json& message) override {
    UpdateUsage(mutable_usage(), Member(message, "usage"));
    for (const Json& fields : Member(message, "content")) {
      RETURN_IF_ERROR(AddBlock(fields, /*open=*/false));
    }
    NoteStop(message);
    stopped_ = Member(message, "content").is_array();
    return absl::OkStatus();
  }

  bool IsComplete() const override { return stopped_ && !stop_reason_.empty(); }

  absl::StatusOr<std::string> Assemble(v1::ModelReplied& event) override {
    event.set_stop_detail(stop_reason_ + stop_explanation_);
    if (question().summarizes && question().model.compacts()) return Compaction(event);
    event.set_stop_reason(ParseStopReason(stop_reason_));
    std::vector<std::string> content;
    // The API refuses a message that ends in thinking, and lets the newest be left out.
    size_t through_last_answer = 0;
    for (const Block& block : blocks_) {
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
      if (!IsThinking(block.fields)) through_last_answer = content.size();
    }
    content.resize(through_last_answer);
    return absl::StrCat("[", absl::StrJoin(content, ","), "]");
  }

  // Any other stop reason means that there is no summary.
  std::string Compaction(v1::ModelReplied& event) const {
    event.set_stop_reason(v1::STOP_REASON_INCOMPLETE);
    for (const Block& block : blocks_) {
      if (stop_reason_ != "compaction" || TextMember(block.fields, "type") != "compaction")
        continue;
      event.set_stop_reason(v1::STOP_REASON_END_TURN);
      event.set_text(TextMember(block.fields, "content"));
      return absl::StrCat("[", block.fields.dump(), "]");
    }
    return "";
  }

  absl::Status AddBlock(const Json& fields, bool open) {
    if (TextMember(fields, "type").empty()) {
      return absl::InvalidArgumentError("a content block has no type");
    }
    if (blocks_.size() == kMaxBlocks) return absl::InvalidArgumentError("too many content blocks");
    blocks_.push_back({.fields = fields, .open = open});
    return absl::OkStatus();
  }

  absl::StatusOr<Block*> OpenBlock(const Json& event) {
    const size_t index = CountMember(event, "index");
    if (index < blocks_.size() && blocks_[index].open) return &blocks_[index];
    return absl::InvalidArgumentError(absl::StrCat("content block ", index, " is not open"));
  }

  void AddDelta(Block& block, const Json& delta) const {
    const std::string type = TextMember(delta, "type");
    if (type == "text_delta" || type == "thinking_delta") {
      const char* key = type == "text_delta" ? "text" : "thinking";
      const std::string text = TextMember(delta, key);
      if (!block.fields[key].is_string()) block.fields[key] = "";
      block.fields[key].get_ref<std::string&>() += text;
      Show(type == "thinking_delta", text);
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
    if (Member(source, "stop_reason").is_string()) stop_reason_ = TextMember(source, "stop_reason");
    const Json& details = Member(source, "stop_details");
    for (const char* key : {"category", "explanation"}) {
      const std::string text = TextMember(details, key);
      if (!text.empty()) absl::StrAppend(&stop_explanation_, ": ", text);
    }
  }

  std::vector<Block> blocks_;
  std::string stop_reason_;
  std::string stop_explanation_;
  bool stopped_ = false;
};

}  // namespace

std::unique_ptr<ReplyDecoder> NewReplyDecoder(const Question& question) {
  return std::make_unique<MessageDecoder>(question);
}

}  // namespace steadyhand::planner::anthropic
