// Tool calls, a line each: "TOOLSET NAME INPUT". The first byte picks the model.

#include "services/executor/input/gesture.h"
#include "services/lib/base/text.h"
#include "services/lib/config/proto_file.h"
#include "services/lib/policy/policy.h"
#include "services/lib/session/actions.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/sessions.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

void CheckAction(const v1::Action& action, const v1::Size& screen) {
  for (const v1::Target* target : TargetsOf(action)) {
    const v1::Point& point = target->point();
    Require(point.x() >= 0 && point.x() < screen.width() && point.y() >= 0 &&
                point.y() < screen.height(),
            "a point is on the screen", action.ShortDebugString());
  }
  Accepted(executor::gesture::Parse(action, {screen.width(), screen.height()}));

  static const v1::Policy kPolicy = [] {
    v1::Policy policy;
    RequireOk(config::ParseProto(
        "{blocked_actions: shell, blocked_keys: ctrl+w, block_closing_windows: true,"
        " urls: {block: blocked}, commands: {block: rm}, approvals: {name: send, keys: Return}}",
        "policy", policy));
    RequireOk(policy::Validate(policy));
    return policy;
  }();
  const policy::Verdict verdict = policy::Check({kPolicy}, {action}, {});
  RequireUtf8(verdict.violation);
  Require(!action.has_shell() || !verdict.violation.empty(), "a blocked kind is refused");
}

}  // namespace

void FuzzTools(absl::string_view input) {
  const Session& session = TakeSession(input);
  // As the dialects' decoders leave it.
  const std::string lines = ToValidUtf8(input);
  planner::Toolbox::ToolCalls calls;
  for (absl::string_view rest = lines; !rest.empty();) {
    v1::ToolCall& call = *calls.Add();
    call.set_toolset(Take(rest, ' '));
    call.set_name(Take(rest, ' '));
    call.set_input(Take(rest));
  }
  const v1::BatchProposed proposal = session.toolbox->Parse(calls);
  RequireReadable(proposal);
  Require(proposal.calls_size() == calls.size(), "each call gets an answer");
  for (const v1::Call& call : proposal.calls()) {
    Require(call.error().empty() || call.actions().empty(), "an invalid call sends no input");
    for (const v1::Action& action : call.actions()) {
      CheckAction(action, session.desktop.screen_size());
    }
  }
}

}  // namespace steadyhand::fuzz
