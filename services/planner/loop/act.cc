#include "services/planner/loop/act.h"

#include <span>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/session/actions.h"
#include "services/planner/loop/ending.h"
#include "services/planner/loop/errands.h"
#include "services/planner/loop/messages.h"
#include "services/planner/loop/predict.h"
#include "services/planner/loop/waits.h"

namespace steadyhand::planner {
namespace {

constexpr int kRefusalsBeforeWaiting = 3;

steps::Record Refuse(const Batch& batch, const std::string& violation) {
  steps::Record record;
  v1::BatchRefused& refused = *record.event.mutable_batch_refused();
  refused.set_proposed_sequence(batch.proposed_sequence);
  refused.set_refusal(v1::REFUSAL_ACTION_POLICY_VIOLATION);
  refused.set_message(violation);
  return record;
}

template <typename Actions>
const v1::Action* FirstAimed(const Actions& actions) {
  const auto first = std::ranges::find_if(actions, IsAimed);
  return first == actions.end() ? nullptr : &*first;
}

Step AskApproval(const State& state, const Tenure& tenure, const v1::Call& call, absl::Time now) {
  // The approver sees what the action is then checked against.
  const v1::Action* aimed = FirstAimed(call.actions());
  if (aimed != nullptr &&
      (!tenure.fresh_look || tenure.fresh_look->of_page() != aimed->has_browser())) {
    // If there is no such tab, the action will be refused for that.
    const std::string tab = tenure.failed_page_looks == 0 ? aimed->browser().tab_id() : "";
    return steps::Record{LookErrand(aimed->has_browser(), tab)};
  }
  if (!tenure.fresh_look) return steps::Record{LookErrand(state.session.spec())};
  const v1::Approval& approval = call.approval();
  std::vector<std::string> reasons;
  if (!approval.rules().empty()) {
    reasons.push_back("Approval is needed by the rule: " + absl::StrJoin(approval.rules(), "; "));
  }
  if (!approval.safety_checks().empty()) {
    reasons.push_back("The model's provider asks for confirmation, and a no ends the session: " +
                      absl::StrJoin(approval.safety_checks(), "; "));
  }
  v1::OpenWait wait = WaitFor(v1::WAIT_KIND_APPROVAL, absl::StrJoin(reasons, "\n"));
  *wait.mutable_frame() = *tenure.fresh_look;
  *wait.mutable_actions() = call.actions();
  wait.set_exclude_requester(approval.exclude_requester());
  return StartWait(state, std::move(wait), now);
}

// The call at `place`, and those after it that need not wait.
steps::Start StartPart(const State& state, const Tenure& tenure, const Batch& batch,
                       Batch::Place place) {
  const auto& calls = batch.proposal.calls();
  const v1::Action& first = batch.actions[place.action];
  int count = calls[place.call].actions_size();
  for (int i = place.call + 1; i < calls.size(); ++i) {
    if (calls[i].actions().empty() || calls[i].has_approval()) break;
    // The approver's screenshot, which is then the basis, need not be one of the page.
    if (calls[place.call].has_approval() && calls[i].actions(0).has_browser()) break;
    if (state.session.spec().mode() == v1::MODE_PREDICT &&
        (NeedsInspection(calls[i].actions(0)) || (NeedsInspection(first) && !SendsInput(first)))) {
      break;
    }
    count += calls[i].actions_size();
  }
  steps::Start start;
  v1::BatchStarted& started = *start.event.mutable_batch_started();
  started.set_proposed_sequence(batch.proposed_sequence);
  started.set_first_action(place.action);
  started.set_action_count(count);
  if (calls[place.call].has_approval()) {
    started.set_approval(batch.approved.id());
    started.set_frame_sha256(batch.approved.frame().image().sha256());
  } else {
    const v1::Action* aimed = FirstAimed(std::span(batch.actions).subspan(place.action, count));
    started.set_frame_sha256(aimed != nullptr && aimed->has_browser() ? tenure.page_basis
                                                                      : tenure.basis);
  }
  return start;
}

}  // namespace

steps::Start StartErrand(const Batch& errand) {
  steps::Start start;
  start.event.mutable_batch_started()->set_proposed_sequence(errand.proposed_sequence);
  start.event.mutable_batch_started()->set_action_count(static_cast<int>(errand.actions.size()));
  return start;
}

void MarkApprovals(const State& state, const Tenure& tenure, v1::Event& proposed) {
  const policy::Verdict verdict =
      policy::Check(state.policies, NewBatch(proposed).actions, tenure.context);
  int index = 0;
  for (v1::Call& call : *proposed.mutable_batch_proposed()->mutable_calls()) {
    for (int i = 0; i < call.actions_size(); ++i) {
      const auto approval = verdict.approvals.find(index++);
      if (approval != verdict.approvals.end()) call.mutable_approval()->MergeFrom(approval->second);
    }
  }
  auto& calls = *proposed.mutable_batch_proposed()->mutable_calls();
  const auto first = std::ranges::find_if(
      calls, [](const v1::Call& call) { return std::ranges::any_of(call.actions(), SendsInput); });
  if (first == calls.end()) return;
  for (const std::string& check : tenure.open_safety_checks) {
    if (std::ranges::count(first->approval().safety_checks(), check) == 0) {
      first->mutable_approval()->add_safety_checks(check);
    }
  }
}

std::optional<Step> CheckConduct(const State& state, const Conduct& conduct, absl::Time now) {
  if (conduct.refusals_in_a_row >= kRefusalsBeforeWaiting) {
    const std::string prompt = absl::StrCat(
        kRefusalsBeforeWaiting,
        " batches in a row were refused, the last with: ", conduct.last_refusals_cause);
    return StartWait(state, WaitFor(v1::WAIT_KIND_BLOCKED, prompt), now);
  }
  const int most = state.session.spec().limits().max_repeats();
  if (most == 0 || conduct.repeats < most) return std::nullopt;
  return steps::Finish{
      Failed(v1::FAILURE_REASON_STUCK,
             absl::StrCat("the same input left the same screen ", most, " times in a row"))};
}

Step Act(const State& state, const Tenure& tenure, const Batch& batch, absl::Time now) {
  if (batch.violation.empty() && batch.results.empty() && batch.responses.empty()) {
    const std::string violation =
        policy::Check(state.policies, batch.actions, tenure.context).violation;
    if (!violation.empty()) return Refuse(batch, violation);
  }
  const std::optional<Batch::Place> place = PlaceOf(batch);
  if (!place) return steps::Record{Results(state, tenure, batch)};

  const v1::Call& call = batch.proposal.calls(place->call);
  if (call.has_give_up()) return steps::Finish{Failed(v1::FAILURE_REASON_GAVE_UP, call.give_up())};
  if (call.has_question())
    return StartWait(state, WaitFor(v1::WAIT_KIND_QUESTION, call.question()), now);
  if (call.has_tool_call()) {
    v1::OpenWait wait =
        WaitFor(v1::WAIT_KIND_TOOL_CALL, "The model calls " + call.tool_call().name());
    *wait.mutable_tool_call() = call.tool_call();
    return StartWait(state, std::move(wait), now);
  }
  if (call.has_approval() && !batch.responses.contains(place->call)) {
    return AskApproval(state, tenure, call, now);
  }
  return StartPart(state, tenure, batch, *place);
}

}  // namespace steadyhand::planner
