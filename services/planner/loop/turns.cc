#include "services/planner/loop/turns.h"

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/session/actions.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/planner/loop/ending.h"
#include "services/planner/loop/messages.h"
#include "services/planner/loop/predict.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMostWaitingTurns = 16;

// Empty if the session takes the call.
std::string ObjectionTo(const State& state, const v1::Event& event) {
  const v1::TurnRequested& request = event.turn_requested();
  if (request.kind_case() == v1::TurnRequested::KIND_NOT_SET) {
    return "the planner that runs the session cannot unseal the request";
  }
  if (request.has_predict()) return ObjectionToPrediction(state, request.predict());
  if (request.has_input() && event.actor() != state.session.controller()) {
    return "you do not have the controls";
  }
  const auto& queue = request.has_input() ? state.turns.people : state.turns.callers;
  if (queue.size() < kMostWaitingTurns) return "";
  return absl::StrCat(kMostWaitingTurns, " earlier calls have not been answered");
}

void Enqueue(State& state, const v1::Event& event) {
  const v1::TurnRequested& request = event.turn_requested();
  if (const std::string objection = ObjectionTo(state, event); !objection.empty()) {
    state.turns.rejected.push_back(Rejection(request.request_id(), objection).turn_answered());
    return;
  }
  (request.has_input() ? state.turns.people : state.turns.callers)
      .push_back({.request = request,
                  .actor = event.actor(),
                  .overtaken = state.tenure && state.tenure->overtaken,
                  .interrupted = !state.session.controller().empty()});
}

void Dequeue(State& state, const v1::Event& event) {
  const v1::TurnAnswered& answer = event.turn_answered();
  const auto is_answered = [&](const PendingTurn& turn) {
    return turn.request.request_id() == answer.request_id();
  };
  std::erase_if(state.turns.rejected, [&](const v1::TurnAnswered& rejected) {
    return rejected.request_id() == answer.request_id();
  });
  const bool interrupted = std::ranges::any_of(state.turns.callers, [&](const PendingTurn& turn) {
    return is_answered(turn) && turn.interrupted;
  });
  const bool persons = std::erase_if(state.turns.people, is_answered) > 0;
  const bool callers = std::erase_if(state.turns.callers, is_answered) > 0;
  if (persons || callers) state.turns.last_active = FromProto(event.time());
  if (!callers || !state.tenure) return;
  // There it only looks, and the model is still to be told all that it was.
  if (answer.has_act() && state.session.spec().mode() == v1::MODE_PREDICT) return;
  if (answer.has_act()) {
    if (!interrupted) state.unread.clear();
    state.progress.attempt.mismatch.reset();
    state.tenure->overtaken &= interrupted;
    state.tenure->shell_restarted = false;
  } else if (!answer.predict().actions().empty() && state.tenure->batch) {
    state.tenure->batch->handed_out = true;
  }
}

void Gather(const Tenure& tenure, const v1::Event& event, PendingTurn& turn) {
  if (event.has_goal_judged()) {
    v1::Grade& grade = *turn.acted.mutable_grade();
    grade.set_reached(event.goal_judged().reached());
    grade.set_verification(event.goal_judged().verification());
    grade.set_finding(event.goal_judged().finding());
    *turn.predicted.mutable_grade() = grade;
  } else if (event.has_batch_refused()) {
    const v1::BatchRefused& refused = event.batch_refused();
    turn.predicted.add_refusals(refused.message());
    v1::ActionResult& first = *turn.acted.add_results();
    first = MakeResult(v1::OUTCOME_REFUSED, refused.message() + " None of them was executed.");
    first.set_refusal(refused.refusal());
  } else if (event.has_batch_finished() && !tenure.errand) {
    turn.acted.mutable_results()->MergeFrom(event.batch_finished().results());
  } else if (event.has_model_call_failed()) {
    AddUsage(*turn.predicted.mutable_usage(), event.model_call_failed().usage());
  } else if (event.has_model_replied()) {
    const v1::ModelReplied& reply = event.model_replied();
    AddUsage(*turn.predicted.mutable_usage(), reply.usage());
    if (reply.call().summarizes()) return;
    std::string& reasoning = *turn.predicted.mutable_reasoning();
    for (const std::string* words : {&reply.reasoning(), &reply.text()}) {
      if (!words->empty()) absl::StrAppend(&reasoning, reasoning.empty() ? "" : "\n\n", *words);
    }
  }
}

template <typename Response>
void SayHowItStands(const State& state, const v1::SessionEnded* ending, Response& response) {
  response.set_state(ending != nullptr ? ending->state() : state.session.state());
  if (ending != nullptr) *response.mutable_result() = ending->result();
}

}  // namespace

void ApplyToTurns(State& state, const v1::Event& event) {
  std::deque<PendingTurn>& callers = state.turns.callers;
  for (const v1::ActionResult& result : event.batch_finished().results()) {
    state.turns.models_grid.Note(result);
  }
  for (const v1::ActionResult& result : event.turn_answered().act().results()) {
    state.turns.callers_grid.Note(result);
  }
  if (event.has_turn_requested()) {
    Enqueue(state, event);
  } else if (event.has_turn_answered()) {
    Dequeue(state, event);
  } else if (event.has_desktop_lost() && !callers.empty()) {
    // It has sent no input, so it starts again on the next desktop.
    callers.front().begun = false;
    callers.front().acted.Clear();
  } else if (state.tenure && !callers.empty() && callers.front().begun) {
    Gather(*state.tenure, event, callers.front());
  }
}

v1::Event AnswerTo(const State& state, const PendingTurn& turn, const v1::SessionEnded* ending) {
  v1::Event event;
  v1::TurnAnswered& answer = *event.mutable_turn_answered();
  answer.set_request_id(turn.request.request_id());
  if (turn.request.has_predict()) {
    v1::PredictResponse& response = *answer.mutable_predict() = turn.predicted;
    SayHowItStands(state, ending, response);
    response.set_goals_reached(state.progress.reached);
    const bool done = turn.request.predict().verify_only() ? response.grade().reached()
                                                           : state.progress.Current() == nullptr;
    response.set_status(done ? v1::PREDICT_STATUS_DONE : v1::PREDICT_STATUS_CONTINUE);
    if (ending != nullptr && ending->state() != v1::SESSION_STATE_SUCCEEDED) {
      response.set_status(v1::PREDICT_STATUS_FAIL);
    }
    return event;
  }
  v1::ActResponse& response = *answer.mutable_act() = turn.acted;
  SayHowItStands(state, ending, response);
  const int count = turn.request.act().actions_size() + turn.request.input().actions_size();
  while (response.results_size() < count) response.add_results()->set_outcome(v1::OUTCOME_SKIPPED);
  if (turn.request.has_input() || state.session.spec().mode() == v1::MODE_PREDICT) return event;
  std::vector<std::string> news = state.unread;
  if (state.tenure && ending == nullptr && HasLostItsShell(state, *state.tenure))
    news.emplace_back(kShellRestarted);
  if (state.held && state.ending && ending == nullptr) {
    news.push_back("The session has failed, and its desktop is held for a person to look at: " +
                   state.ending->result().message());
  }
  response.set_message(absl::StrJoin(news, "\n"));
  return event;
}

v1::Event Rejection(const std::string& request_id, const std::string& cause) {
  v1::Event event;
  event.mutable_turn_answered()->set_request_id(request_id);
  event.mutable_turn_answered()->set_rejection(cause);
  return event;
}

std::optional<v1::Event> LastAnswer(const State& state, const v1::SessionEnded& ending) {
  const Turns& turns = state.turns;
  if (!turns.people.empty()) return AnswerTo(state, turns.people.front(), &ending);
  if (!turns.callers.empty()) return AnswerTo(state, turns.callers.front(), &ending);
  return std::nullopt;
}

Step AwaitCall(const State& state, absl::Time now) {
  const absl::Duration patience = FromProto(state.session.spec().limits().max_idle());
  const absl::Time idle_end = state.turns.last_active + patience;
  const absl::Time end = std::min(idle_end, DeadlineOf(state));
  if (now < end) return steps::Await{end, /*needs_desktop=*/true};
  if (state.progress.reached > 0 && IsWorkDone(state)) {
    return Conclude(state, Succeeded(state.progress), now);
  }
  if (now < idle_end) return Conclude(state, TimedOut(state, now), now);
  return Conclude(
      state,
      Failed(v1::FAILURE_REASON_IDLE, "it got no call for " + absl::FormatDuration(patience)), now);
}

}  // namespace steadyhand::planner
