#include "services/planner/toolsets/session_tools.h"

#include <algorithm>
#include <array>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/json/json.h"
#include "services/planner/models/enabled_tools.h"
#include "services/planner/schema/schema.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

constexpr absl::string_view kGiveUp = "give_up";
constexpr absl::string_view kAsk = "ask_question";
constexpr absl::string_view kSubmitResult = "submit_result";
// It is copied into the session's summary, which every step rewrites.
constexpr size_t kMostRequestBytes = 256 << 10;

v1::CallerTool ToolOf(absl::string_view name, std::string description, std::string schema) {
  v1::CallerTool tool;
  tool.set_name(std::string(name));
  tool.set_description(std::move(description));
  tool.set_input_schema(std::move(schema));
  return tool;
}

std::string SchemaOfText(absl::string_view field) {
  return absl::StrCat(R"({"type":"object","properties":{")", field,
                      R"(":{"type":"string","minLength":1}},"required":[")", field,
                      R"("],"additionalProperties":false})");
}

}  // namespace

SessionTools::SessionTools(const v1::SessionSpec& spec)
    : tools_(spec.tools().caller_tools().begin(), spec.tools().caller_tools().end()) {
  tools_.push_back(ToolOf(kGiveUp,
                          "Ends the session as failed. Say why, and what was already done.",
                          SchemaOfText("reason")));
  if (spec.waits().allow_questions()) {
    tools_.push_back(ToolOf(kAsk,
                            "Asks whoever gave you the goal, and waits for the answer. That is "
                            "slow, so ask only what you cannot find out.",
                            SchemaOfText("question")));
  }
  if (!spec.result_schema().empty()) {
    tools_.push_back(ToolOf(kSubmitResult,
                            "Reports the result of the work. Call it before you "
                            "finish the last goal. A later call replaces an earlier one.",
                            spec.result_schema()));
  }
}

bool SessionTools::IsReserved(absl::string_view name, const v1::SessionSpec& spec) {
  if ((HasTool(spec, v1::TOOL_BROWSER) && absl::StartsWith(name, kBrowserPrefix)) ||
      (HasTool(spec, v1::TOOL_TARGETS) && absl::StartsWith(name, "screen_")) ||
      (HasTool(spec, v1::TOOL_CLIPBOARD) && absl::StartsWith(name, "clipboard_"))) {
    return true;
  }
  constexpr auto kReserved = std::to_array<absl::string_view>(
      {kGiveUp, kAsk, kSubmitResult, "report_verdict", "computer", "computer_use", "browser",
       "bash", "str_replace_based_edit_tool"});
  return std::ranges::find(kReserved, name) != kReserved.end();
}

void SessionTools::Declare(v1::ConversationStarted& start) const {
  for (const v1::CallerTool& tool : tools_) {
    DeclareFunction(start, tool.name(), tool.description(), tool.input_schema());
  }
}

const v1::CallerTool* SessionTools::Find(const v1::ToolCall& call) const {
  const auto tool = std::ranges::find(tools_, call.name(), &v1::CallerTool::name);
  return call.toolset().empty() && tool != tools_.end() ? &*tool : nullptr;
}

bool SessionTools::Owns(const v1::ToolCall& call) const { return Find(call) != nullptr; }

absl::Status SessionTools::Parse(const v1::ToolCall& call, v1::Call& parsed) const {
  if (call.input().size() > kMostRequestBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the input is longer than ", kMostRequestBytes, " bytes"));
  }
  RETURN_IF_ERROR(CheckAgainstSchema(call.input(), Find(call)->input_schema()));
  ASSIGN_OR_RETURN(const Json input, ParseObject(call.input()));
  if (call.name() == kGiveUp) {
    parsed.set_give_up(TextMember(input, "reason"));
  } else if (call.name() == kAsk) {
    parsed.set_question(TextMember(input, "question"));
  } else if (call.name() == kSubmitResult) {
    parsed.set_result(call.input());
  } else {
    parsed.mutable_tool_call()->set_name(call.name());
    parsed.mutable_tool_call()->set_input(call.input());
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::planner
