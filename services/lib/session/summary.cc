#include "services/lib/session/summary.h"

#include <algorithm>

namespace steadyhand {
namespace {

void SetActiveState(v1::Session& session) {
  const bool waiting = !session.waits().empty() || !session.controller().empty();
  session.set_state(waiting ? v1::SESSION_STATE_WAITING : v1::SESSION_STATE_RUNNING);
}

}  // namespace

void AddUsage(v1::Usage& total, const v1::Usage& more) {
  total.set_input_tokens(total.input_tokens() + more.input_tokens());
  total.set_output_tokens(total.output_tokens() + more.output_tokens());
  total.set_cache_read_tokens(total.cache_read_tokens() + more.cache_read_tokens());
  total.set_cache_write_tokens(total.cache_write_tokens() + more.cache_write_tokens());
  total.set_cost_micros(total.cost_micros() + more.cost_micros());
}

bool BeginsStep(const v1::Session& session, const v1::Event& event) {
  return (event.has_model_replied() && !event.model_replied().call().summarizes()) ||
         (event.turn_requested().has_act() && session.spec().mode() == v1::MODE_DIRECT);
}

void Apply(v1::Session& session, const v1::Event& event) {
  session.set_last_sequence(event.sequence());
  // The recorder folds without the spec, so for a call of `Act` the event's own number decides.
  if (event.turn_requested().has_act() ? event.step() > session.steps()
                                       : BeginsStep(session, event)) {
    session.set_steps(session.steps() + 1);
  }
  switch (event.kind_case()) {
    case v1::Event::kSessionCreated:
      session.set_name(event.session());
      *session.mutable_spec() = event.session_created().spec();
      session.set_state(v1::SESSION_STATE_QUEUED);
      session.set_creator(event.actor());
      session.set_traceparent(event.session_created().traceparent());
      session.set_retry_of(event.session_created().retry_of());
      *session.mutable_create_time() = event.time();
      break;
    case v1::Event::kDesktopLeased:
      session.set_state(v1::SESSION_STATE_RUNNING);
      if (!session.has_start_time()) *session.mutable_start_time() = event.time();
      break;
    case v1::Event::kDesktopLost:
      session.set_state(v1::SESSION_STATE_QUEUED);
      session.clear_waits();
      session.clear_controller();
      break;
    case v1::Event::kWaitStarted:
      session.set_state(v1::SESSION_STATE_WAITING);
      *session.add_waits() = event.wait_started().wait();
      break;
    case v1::Event::kWaitEnded:
      session.clear_waits();
      SetActiveState(session);
      break;
    case v1::Event::kControlsChanged:
      session.set_controller(event.controls_changed().controller());
      if (session.state() != v1::SESSION_STATE_QUEUED) SetActiveState(session);
      break;
    case v1::Event::kGoalJudged:
      if (event.goal_judged().reached() && event.goal_judged().goal() != 0) {
        session.set_goals_reached(event.goal_judged().goal());
      }
      break;
    case v1::Event::kRoutineStopped:
      session.set_routine_doubt(event.routine_stopped().doubt());
      break;
    case v1::Event::kModelCallFailed:
      AddUsage(*session.mutable_usage(), event.model_call_failed().usage());
      break;
    case v1::Event::kModelReplied:
      AddUsage(*session.mutable_usage(), event.model_replied().usage());
      break;
    case v1::Event::kSessionEnded:
      session.set_state(event.session_ended().state());
      *session.mutable_result() = event.session_ended().result();
      *session.mutable_end_time() = event.time();
      session.clear_waits();
      session.clear_controller();
      break;
    default:
      break;
  }
}

bool HasEnded(const v1::Session& session) { return session.has_end_time(); }

v1::Commit CommitOf(const v1::Session& session) {
  if (!session.has_resolution()) return session.result().commit();
  // A person's word is on the goal that was open. One before it may have been verified.
  const auto& goals = session.spec().goals();
  const auto open = goals.begin() + std::min(session.goals_reached(), goals.size());
  const bool earlier =
      std::any_of(goals.begin(), open, [](const v1::Goal& goal) { return goal.commits(); });
  return earlier ? v1::COMMIT_COMMITTED : session.resolution().commit();
}

bool IsInDoubt(const v1::Session& session) { return CommitOf(session) == v1::COMMIT_IN_DOUBT; }

}  // namespace steadyhand
