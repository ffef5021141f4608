#include "services/planner/toolsets/verdict.h"

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/planner/toolsets/tool_input.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMostFindingBytes = 4000;

}  // namespace

void DeclareVerdictTool(v1::ConversationStarted& start) {
  // The finding comes first, so that the model has described the evidence before it decides.
  start.add_tools(
      R"({"name":"report_verdict","description":"Says whether the condition holds.",)"
      R"("input_schema":{"type":"object","properties":{)"
      R"("finding":{"type":"string","description":"What the evidence shows, and what is amiss."},)"
      R"("holds":{"type":"boolean"}},"required":["finding","holds"],"additionalProperties":false}})");
}

absl::StatusOr<Verdict> ReadVerdict(const v1::ModelReplied& reply) {
  if (reply.tool_calls_size() != 1 || reply.tool_calls(0).name() != "report_verdict") {
    return absl::InvalidArgumentError("you cannot act. Answer with one call of report_verdict");
  }
  ASSIGN_OR_RETURN(ToolInput input, ToolInput::Parse(reply.tool_calls(0).input()));
  if (!input.Has("holds")) input.Reject("`holds` must be true or false, but is missing");
  Verdict verdict{input.Flag("holds"), Abbreviate(input.Text("finding"), kMostFindingBytes)};
  RETURN_IF_ERROR(input.Finish());
  return verdict;
}

}  // namespace steadyhand::planner
