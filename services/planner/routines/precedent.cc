#include "services/planner/routines/precedent.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/session/actions.h"

namespace steadyhand::planner {
namespace {

bool IsForScreen(const v1::Action& action) {
  return !action.has_browser() && (IsAimed(action) || action.has_button_up() ||
                                   action.has_key_up() || action.has_write_clipboard());
}

absl::Status CheckRepeatable(v1::Errand errand, const v1::Action& action,
                             const v1::ActionResult& result) {
  if (errand == v1::ERRAND_PERSON) return NotReplayable("a person sent some of its input");
  if (!IsForScreen(action)) {
    return NotReplayable(
        absl::StrCat("it has an action of the kind ",
                     v1::Action::descriptor()->FindFieldByNumber(action.kind_case())->name(),
                     ", and a routine repeats only the desktop's pointer, keyboard and clipboard"));
  }
  if (result.outcome() != v1::OUTCOME_DONE) return NotReplayable("one of its inputs broke off");
  return absl::OkStatus();
}

}  // namespace

absl::Status NotReplayable(absl::string_view why) {
  return WithReason(absl::FailedPreconditionError(
                        absl::StrCat("the session cannot become a routine, since ", why)),
                    reasons::kNotReplayable);
}

absl::Status Precedent::Add(const v1::Event& event) {
  if (event.has_batch_proposed()) {
    const v1::Errand errand = event.batch_proposed().errand();
    std::erase_if(proposals_, [&](const auto& entry) {
      return errand == v1::ERRAND_UNSPECIFIED || entry.second.errand != v1::ERRAND_UNSPECIFIED;
    });
    Proposal& proposal = proposals_[event.sequence()];
    proposal.errand = errand;
    for (const v1::Call& call : event.batch_proposed().calls()) {
      if (!call.approval().safety_checks().empty()) {
        return NotReplayable("its model's provider wanted a step confirmed, as no run would");
      }
      proposal.actions.insert(proposal.actions.end(), call.actions().begin(), call.actions().end());
    }
  }
  if (event.has_batch_started()) started_ = event.batch_started();
  if (event.has_batch_finished()) RETURN_IF_ERROR(AddResults(event.batch_finished()));
  if (event.wait_started().wait().kind() == v1::WAIT_KIND_TOOL_CALL) {
    return NotReplayable("its model called one of the caller's tools");
  }
  if (event.goal_judged().reached() && event.goal_judged().goal() != 0) {
    moves_.push_back({.goal = goal_++, .before = screen_.value_or(Sight())});
  }
  if (moves_.size() <= kMostMoves) return absl::OkStatus();
  return NotReplayable(absl::StrCat("it has more than ", kMostMoves, " inputs and goals"));
}

absl::Status Precedent::AddResults(const v1::BatchFinished& finished) {
  const auto found = proposals_.find(started_.proposed_sequence());
  if (found == proposals_.end() ||
      started_.first_action() + finished.results_size() > std::ssize(found->second.actions)) {
    return absl::DataLossError("the log has results of actions that nobody proposed");
  }
  const Proposal& proposal = found->second;
  const bool own =
      proposal.errand != v1::ERRAND_UNSPECIFIED && proposal.errand != v1::ERRAND_PERSON;
  bool at_once = false;
  for (int i = 0; i < finished.results_size(); ++i) {
    const v1::ActionResult& result = finished.results(i);
    const v1::Action& action = proposal.actions[started_.first_action() + i];
    const std::optional<Sight> before = screen_;
    if (result.has_front()) screen_ = {result.frame(), result.front()};
    const bool sent =
        result.outcome() != v1::OUTCOME_REFUSED && result.outcome() != v1::OUTCOME_SKIPPED;
    if (own || !sent || !SendsInput(action)) {
      // The longer after an input, the more of its effect shows.
      if (screen_ && !moves_.empty()) moves_.back().after = *screen_;
      at_once = false;
      continue;
    }
    RETURN_IF_ERROR(CheckRepeatable(proposal.errand, action, result));
    if (!before || !screen_) return NotReplayable("no screenshot came before its first input");
    const bool resolved = HasNamedTarget(action) && !result.resolved().empty();
    moves_.push_back({goal_, resolved ? result.resolved(0) : action, *before, *screen_,
                      std::exchange(at_once, true)});
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::planner
