#include "services/planner/loop/batch.h"

#include <algorithm>

#include "services/lib/session/actions.h"

namespace steadyhand::planner {

Batch NewBatch(const v1::Event& proposed) {
  Batch batch{.proposed_sequence = proposed.sequence(), .proposal = proposed.batch_proposed()};
  for (const v1::Call& call : batch.proposal.calls()) {
    batch.actions.insert(batch.actions.end(), call.actions().begin(), call.actions().end());
  }
  return batch;
}

std::optional<Batch::Place> PlaceOf(const Batch& batch) {
  if (!batch.violation.empty()) return std::nullopt;
  for (Batch::Place place; place.call < batch.proposal.calls_size(); ++place.call) {
    const v1::Call& call = batch.proposal.calls(place.call);
    const auto response = batch.responses.find(place.call);
    const bool answered = response != batch.responses.end();
    if (!call.error().empty()) break;
    if (answered && response->second.decision() == v1::DECISION_NO) break;
    const bool is_final = call.has_give_up() || (call.has_tool_call() && !answered);
    if (batch.overtaken && is_final && place.call != batch.asked_call) break;
    if (call.has_give_up()) return place;
    if ((call.has_question() || call.has_tool_call()) && !answered) return place;
    if (place.action + call.actions_size() > std::ssize(batch.results)) {
      const auto rest = batch.actions.begin() + place.action;
      if (batch.overtaken && std::any_of(rest, batch.actions.end(), SendsInput)) break;
      return place;
    }
    for (int i = 0; i < call.actions_size(); ++i) {
      if (batch.results[place.action++].outcome() != v1::OUTCOME_DONE) return std::nullopt;
    }
  }
  return std::nullopt;
}

std::vector<v1::Action> RunningActions(const Batch& batch) {
  if (!batch.running) return {};
  const auto first = batch.actions.begin() + batch.running->first_action();
  return {first, first + batch.running->action_count()};
}

bool MayHaveRun(const v1::ActionResult& result) {
  return result.outcome() != v1::OUTCOME_REFUSED && result.outcome() != v1::OUTCOME_SKIPPED;
}

}  // namespace steadyhand::planner
