// Replies of OpenAI's Responses API.

#include <absl/strings/str_cat.h>

#include "services/planner/dialects/dialect.h"
#include "services/planner/dialects/provider_error.h"

namespace steadyhand::planner::openai {
namespace {

v1::StopReason WhyIncomplete(const std::string& reason) {
  if (reason == "max_output_tokens") return v1::STOP_REASON_MAX_TOKENS;
  return reason == "content_filter" ? v1::STOP_REASON_REFUSAL : v1::STOP_REASON_INCOMPLETE;
}

void AddComputerCall(const Json& item, v1::ModelReplied& event) {
  Json input = Json::object();
  for (const char* key : {"action", "actions", "pending_safety_checks"}) {
    if (!Member(item, key).empty()) input[key] = Member(item, key);
  }
  v1::ToolCall& call = *event.add_tool_calls();
  call.set_call_id(TextMember(item, "call_id"));
  call.set_toolset("computer");
  call.set_name("computer");
  call.set_input(input.dump());
}

class ResponseDecoder : public ReplyDecoder {
 public:
  using ReplyDecoder::ReplyDecoder;

 private:
  absl::Status OnEvent(const Json& event) override {
    const std::string type = TextMember(event, "type");
    if (type == "response.output_text.delta" || type == "response.reasoning_summary_text.delta") {
      Show(type != "response.output_text.delta", TextMember(event, "delta"));
    } else if (type == "response.output_item.done") {
      items_.push_back(Member(event, "item"));
    } else if (type == "response.completed" || type == "response.incomplete" ||
               type == "response.failed") {
      return OnWhole(Member(event, "response"));
    }
    return absl::OkStatus();
  }

  absl::Status OnWhole(const Json& response) override {
    const Json& usage = Member(response, "usage");
    const Json& cache = Member(usage, "input_tokens_details");
    SetUsage(CountMember(usage, "input_tokens"), CountMember(cache, "cached_tokens"),
             CountMember(cache, "cache_write_tokens"), CountMember(usage, "output_tokens"));
    if (TextMember(response, "status") == "failed") return ReadError(Member(response, "error"));
    status_ = TextMember(response, "status");
    reason_ = TextMember(Member(response, "incomplete_details"), "reason");
    compression_ = TextMember(Member(response, "image"), "context_compression");
    const Json& output = Member(response, "output");
    if (output.is_array() && !output.empty()) items_ = output;
    return absl::OkStatus();
  }

  bool IsComplete() const override { return !status_.empty(); }

  absl::StatusOr<std::string> Assemble(v1::ModelReplied& event) override {
    for (const Json& item : items_) {
      if (!item.is_object()) return absl::InvalidArgumentError("an output item is no object");
      ReadItem(item, event);
    }
    event.set_stop_detail(absl::StrCat(status_, reason_.empty() ? "" : ": ", reason_));
    if (!refusal_.empty()) {
      event.set_stop_reason(v1::STOP_REASON_REFUSAL);
      event.set_stop_detail("refusal: " + refusal_);
    } else if (status_ != "completed" || has_unfinished_call_) {
      event.set_stop_reason(WhyIncomplete(reason_));
    } else if (!event.tool_calls().empty()) {
      event.set_stop_reason(v1::STOP_REASON_TOOL_USE);
    } else {
      event.set_stop_reason(only_comments_ ? v1::STOP_REASON_PAUSED : v1::STOP_REASON_END_TURN);
    }
    // The API refuses reasoning without the item that follows it.
    while (!items_.empty() && TextMember(items_.back(), "type") == "reasoning") {
      items_.erase(items_.size() - 1);
    }
    Json content = {{"output", std::move(items_)}};
    if (!compression_.empty()) content["image"]["context_compression"] = compression_;
    return content.dump();
  }

  void ReadItem(const Json& item, v1::ModelReplied& event) {
    const std::string type = TextMember(item, "type");
    if (type == "reasoning") {
      for (const Json& part : Member(item, "summary")) {
        AppendParagraph(*event.mutable_reasoning(), TextMember(part, "text"));
      }
    } else if (type == "message") {
      only_comments_ = TextMember(item, "phase") == "commentary";
      for (const Json& part : Member(item, "content")) {
        AppendParagraph(*event.mutable_text(), TextMember(part, "text"));
        AppendParagraph(refusal_, TextMember(part, "refusal"));
      }
    } else if (type == "computer_call") {
      AddComputerCall(item, event);
      has_unfinished_call_ |= TextMember(item, "status") != "completed";
    } else if (type == "function_call") {
      v1::ToolCall& call = *event.add_tool_calls();
      call.set_call_id(TextMember(item, "call_id"));
      call.set_name(TextMember(item, "name"));
      call.set_input(TextMember(item, "arguments"));
      const std::string status = TextMember(item, "status");
      has_unfinished_call_ |= !status.empty() && status != "completed";
    }
  }

  Json items_ = Json::array();
  std::string status_;
  std::string reason_;
  std::string refusal_;
  std::string compression_;
  bool only_comments_ = false;
  bool has_unfinished_call_ = false;
};

}  // namespace

std::unique_ptr<ReplyDecoder> NewReplyDecoder(const Question& question) {
  return std::make_unique<ResponseDecoder>(question);
}

}  // namespace steadyhand::planner::openai
