#include "services/planner/loop/replay.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"
#include "services/lib/session/actions.h"
#include "services/planner/loop/act.h"
#include "services/planner/loop/judge.h"

namespace steadyhand::planner {
namespace {

constexpr int kMostStaleScreens = 3;
constexpr size_t kLongestAccountLine = 400;

int NumberOf(const Replay& replay) { return static_cast<int>(replay.next) + 1; }

steps::Record StopRoutine(const Replay& replay, const std::string& doubt) {
  steps::Record record;
  record.event.set_actor("routine");
  v1::RoutineStopped& stopped = *record.event.mutable_routine_stopped();
  stopped.set_step(std::min(NumberOf(replay), static_cast<int>(replay.steps.size())));
  stopped.set_doubt(doubt);
  return record;
}

v1::Call& NewRoutineCall(const Replay& replay, v1::Event& event) {
  event.set_actor("routine");
  event.mutable_batch_proposed()->set_routine_step(NumberOf(replay));
  return *event.mutable_batch_proposed()->add_calls();
}

steps::Record AwaitScreen(const Replay& replay, const v1::RoutineStep& step) {
  steps::Record record;
  v1::Call& call = NewRoutineCall(replay, record.event);
  record.event.mutable_batch_proposed()->set_errand(v1::ERRAND_EXPECT);
  if (step.has_pause()) *call.add_actions()->mutable_wait()->mutable_duration() = step.pause();
  *call.add_actions()->mutable_expect() = step.expect();
  return record;
}

void ForEachPoint(v1::Action& action, absl::FunctionRef<void(v1::Point&)> change) {
  // They are parts of `action`, which is not constant.
  for (const v1::Target* target : TargetsOf(action)) {
    change(*const_cast<v1::Target*>(target)->mutable_point());
  }
}

bool GoesWherePointerIs(const v1::Action& action) {
  return TargetsOf(action).empty() && (action.has_click() || action.has_scroll() ||
                                       action.has_button_down() || action.has_button_up());
}

steps::Record ProposeStep(const State& state, const Tenure& tenure, const v1::RoutineStep& step,
                          const v1::ActionResult& sighting) {
  const v1::Point& shift = sighting.shift();
  const v1::Point& then = step.expect().front().pointer();
  const v1::Point& now = sighting.front().pointer();
  if (GoesWherePointerIs(step.action()) &&
      (now.x() != then.x() + shift.x() || now.y() != then.y() + shift.y())) {
    return StopRoutine(state.replay, "the pointer is not where the input has to go");
  }
  steps::Record record;
  v1::Action& action = *NewRoutineCall(state.replay, record.event).add_actions();
  action = step.action();
  ForEachPoint(action, [&](v1::Point& point) {
    point.set_x(point.x() + shift.x());
    point.set_y(point.y() + shift.y());
  });
  MarkApprovals(state, tenure, record.event);
  return record;
}

// With its points as the model's screenshots have them.
std::string InWords(v1::Action action, const v1::DesktopLeased& desktop) {
  ForEachPoint(action, [&](v1::Point& point) {
    point.set_x(point.x() * desktop.image_size().width() / desktop.screen_size().width());
    point.set_y(point.y() * desktop.image_size().height() / desktop.screen_size().height());
  });
  if (action.has_type_text()) {
    return "type " + Quote(Abbreviate(action.type_text().text(), kLongestAccountLine));
  }
  return Abbreviate(action.ShortDebugString(), kLongestAccountLine);
}

void PassStep(Replay& replay) {
  replay.next += 1;
  replay.stale_screens = 0;
}

void CloseStep(Replay& replay, const Tenure& tenure, const Batch& batch) {
  if (batch.results.empty()) {
    const auto response = batch.responses.find(0);
    if (!batch.violation.empty()) {
      replay.doubt = "the policy refused its input: " + batch.violation;
    } else if (response != batch.responses.end() &&
               response->second.decision() == v1::DECISION_NO) {
      replay.doubt = "approval for its input was refused. " + response->second.text();
    }
    return;
  }
  const v1::ActionResult& result = batch.results.front();
  const bool done = result.outcome() == v1::OUTCOME_DONE;
  if (MayHaveRun(result)) {
    replay.sent.push_back(InWords(batch.actions.front(), tenure.desktop) +
                          (done ? "" : ", of which only a part may have arrived"));
  }
  if (done) return PassStep(replay);
  if (result.refusal() != v1::REFUSAL_STALE_SCREEN || ++replay.stale_screens == kMostStaleScreens) {
    replay.doubt = "its input did not go through: " + result.message();
  }
}

void ClaimGoal(State& state, Tenure& tenure) {
  PassStep(state.replay);
  tenure.claim.emplace();
  state.progress.closing_words = "The routine has sent all of its input.";
}

}  // namespace

Step ReplayRoutine(const State& state, const Tenure& tenure, const ModelFacts& model,
                   absl::Time now) {
  const Replay& replay = state.replay;
  if (tenure.batch) return Act(state, tenure, *tenure.batch, now);
  if (!replay.doubt.empty()) return StopRoutine(replay, replay.doubt);
  if (tenure.claim && state.unread.empty()) return Judge(state, *tenure.claim, model, now);
  if (tenure.overtaken) return StopRoutine(replay, "a person has used the desktop");
  if (!state.unread.empty()) return StopRoutine(replay, "a message has come for the model");
  if (const auto& mismatch = state.progress.attempt.mismatch) {
    return AfterMismatch(state, tenure, *mismatch, now)
        .value_or(StopRoutine(replay, "the goal failed its verification"));
  }
  if (replay.next == replay.steps.size() ||
      replay.steps[replay.next].goal() != state.progress.reached + 1) {
    return StopRoutine(replay, "it has no steps for what is left to do");
  }
  const v1::RoutineStep& step = replay.steps[replay.next];
  if (!replay.sighting || !tenure.fresh_look) return AwaitScreen(replay, step);
  return ProposeStep(state, tenure, step, *replay.sighting);
}

void FinishExpecting(State& state, Tenure& tenure, const v1::ActionResult& result) {
  Replay& replay = state.replay;
  // Whatever the screen shows at the end of a goal, the verification is the judge of it.
  if (!replay.steps.at(replay.next).has_action()) return ClaimGoal(state, tenure);
  if (result.outcome() != v1::OUTCOME_DONE) {
    replay.doubt = result.message().empty() ? "its screen could not be checked" : result.message();
    return;
  }
  replay.sighting = result;
  tenure.fresh_look = result.frame();
  tenure.basis = result.frame().image().sha256();
}

void ApplyToReplay(State& state, Tenure& tenure, const v1::Event& event) {
  Replay& replay = state.replay;
  if (event.has_routine_stopped()) {
    replay.stopped = true;
    return;
  }
  if (event.has_batch_started() || event.has_desktop_leased()) replay.sighting.reset();
  if (replay.goal != state.progress.reached + 1) replay.sent.clear();
  replay.goal = state.progress.reached + 1;
  if (tenure.batch && !tenure.batch->running && !PlaceOf(*tenure.batch)) {
    CloseStep(replay, tenure, *tenure.batch);
    tenure.batch.reset();
    replay.sighting.reset();
  }
  if (!tenure.set_up || tenure.overtaken || replay.next == replay.steps.size()) return;
  const v1::RoutineStep& step = replay.steps[replay.next];
  if (step.goal() == replay.goal && !step.has_expect()) ClaimGoal(state, tenure);
}

std::string AccountOfRoutine(const State& state) {
  const Replay& replay = state.replay;
  if (!replay.stopped || replay.goal != state.progress.reached + 1) return "";
  const auto left = std::count_if(
      replay.steps.begin() + static_cast<ptrdiff_t>(replay.next), replay.steps.end(),
      [&](const v1::RoutineStep& step) { return step.goal() == replay.goal && step.has_action(); });
  return absl::StrCat(
      "A recorded routine began this goal, and stopped because ", state.session.routine_doubt(),
      "\nInputs that it had yet to send: ", left, ". ",
      replay.sent.empty() ? "It has sent none."
                          : "It has sent these, with points in the pixels of the "
                            "screenshot. Do not repeat them:\n- " +
                                absl::StrJoin(replay.sent, "\n- "),
      state.progress.MayHaveCommitted()
          ? "\nOne of them may have done what must not happen twice. Unless the screen shows that "
            "it has not, do not do it: say that you are done, and the goal will be checked."
          : "",
      "\nLook at what the screen shows, and go on from there.");
}

}  // namespace steadyhand::planner
