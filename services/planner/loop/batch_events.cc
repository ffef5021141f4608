#include "services/planner/loop/batch_events.h"

#include <algorithm>
#include <utility>

#include "services/lib/session/actions.h"
#include "services/planner/loop/controls.h"
#include "services/planner/loop/ending.h"
#include "services/planner/loop/replay.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

constexpr int kMostPageLooks = 3;

void NoteRefusal(Conduct& conduct, v1::Refusal refusal, const std::string& cause) {
  conduct.last_refusals_cause = cause;
  conduct.refusals_in_a_row += 1;
  conduct.last_refusal = refusal;
}

void NoteRepeat(Conduct& conduct, const std::vector<v1::Action>& actions,
                const v1::BatchFinished& finished) {
  std::string input;
  std::string screen;
  bool changed = false;
  for (int i = 0; i < finished.results_size(); ++i) {
    const v1::ActionResult& result = finished.results(i);
    if (!SendsInput(actions[i]) || !MayHaveRun(result) || !result.has_frame()) continue;
    actions[i].AppendToString(&input);
    screen = result.frame().image().sha256();
    changed = changed || result.settling() != v1::SETTLING_UNCHANGED;
  }
  if (input.empty()) return;
  // A blinking caret changes the picture, and a press that is undone changes only the settling.
  const bool same = input == conduct.last_input && (!changed || screen == conduct.last_screen);
  conduct.repeats = same ? conduct.repeats + 1 : 1;
  conduct.last_input = std::move(input);
  conduct.last_screen = std::move(screen);
}

void FinishPart(State& state, Tenure& tenure, const std::vector<v1::Action>& actions,
                const v1::BatchFinished& finished) {
  // A command that runs before a stale click does not break a row of refusals.
  const bool refused = std::ranges::any_of(finished.results(), [](const v1::ActionResult& result) {
    return result.refusal() != v1::REFUSAL_UNSPECIFIED;
  });
  for (int i = 0; i < finished.results_size(); ++i) {
    const v1::ActionResult& result = finished.results(i);
    state.progress.NoteAction(actions[i], result);
    if (ShowsScreen(actions[i], result)) Show(tenure, result.frame());
    if (result.refusal() != v1::REFUSAL_UNSPECIFIED) {
      NoteRefusal(tenure.conduct, result.refusal(), result.message());
    }
    if (!MayHaveRun(result)) continue;
    const bool resolved = HasNamedTarget(actions[i]) && !result.resolved().empty();
    policy::Advance(tenure.context, resolved ? result.resolved(0) : actions[i]);
    if (tenure.dialogue) tenure.dialogue->fruitless_replies = 0;
    if (SendsInput(actions[i]) && !refused) tenure.conduct.refusals_in_a_row = 0;
  }
  NoteRepeat(tenure.conduct, actions, finished);
  tenure.collected.clear();
  if (state.session.spec().mode() == v1::MODE_PREDICT) tenure.screen_unseen = false;
}

void FinishErrand(State& state, Tenure& tenure, Batch errand) {
  const v1::Errand purpose = errand.proposal.errand();
  if (purpose == v1::ERRAND_PERSON) return FinishPersonsInput(state, tenure, errand);
  if (purpose == v1::ERRAND_EXPECT) return FinishExpecting(state, tenure, errand.results.back());
  if (purpose == v1::ERRAND_COLLECT) {
    tenure.collected = std::move(errand.results);
    return;
  }
  for (size_t i = 0; i < errand.results.size(); ++i) {
    const v1::ActionResult& result = errand.results[i];
    const bool looks_at_page = errand.actions[i].browser().has_screenshot();
    const bool looks = looks_at_page || errand.actions[i].has_screenshot();
    if (result.outcome() == v1::OUTCOME_DONE) {
      if (looks) tenure.fresh_look = result.frame();
      if (looks_at_page) tenure.failed_page_looks = 0;
    } else if (purpose == v1::ERRAND_SET_UP) {
      state.ending = Failed(v1::FAILURE_REASON_SETUP_FAILED, result.message());
      return;
    } else if (looks) {
      if (looks_at_page && ++tenure.failed_page_looks < kMostPageLooks) return;
      state.ending = Failed(v1::FAILURE_REASON_DESKTOP_LOST, result.message());
      return;
    }
  }
  tenure.set_up = true;
  tenure.shell_restarted |= std::ranges::any_of(errand.actions, &v1::Action::has_shell);
  if (purpose == v1::ERRAND_VERIFY && tenure.claim)
    tenure.claim->evidence = std::move(errand.results);
}

}  // namespace

void Show(Tenure& tenure, const v1::Frame& screen) {
  (screen.of_page() ? tenure.page_basis : tenure.basis) = screen.image().sha256();
  if (!screen.of_page()) tenure.screen = screen;
}

void ApplyToBatches(State& state, Tenure& tenure, const v1::Event& event) {
  if (event.has_batch_proposed()) {
    for (const v1::Call& call : event.batch_proposed().calls()) {
      const auto& checks = call.approval().safety_checks();
      tenure.open_safety_checks.insert(checks.begin(), checks.end());
    }
    const bool own = event.batch_proposed().errand() != v1::ERRAND_UNSPECIFIED;
    (own ? tenure.errand : tenure.batch).emplace(NewBatch(event)).overtaken = tenure.overtaken;
    return;
  }
  std::optional<Batch>& batch = tenure.errand ? tenure.errand : tenure.batch;
  if (!batch) return;
  if (event.has_batch_refused()) {
    batch->violation = event.batch_refused().message();
    NoteRefusal(tenure.conduct, event.batch_refused().refusal(), batch->violation);
  } else if (event.has_batch_started()) {
    batch->running = event.batch_started();
    batch->started_sequence = event.sequence();
    tenure.fresh_look.reset();
    tenure.previous_batch_hash = std::exchange(tenure.batch_hash, event.hash());
  } else if (event.has_batch_finished()) {
    const v1::BatchFinished& finished = event.batch_finished();
    const std::vector<v1::Action> actions = RunningActions(*batch);
    if (finished.results_size() != std::ssize(actions)) return;
    batch->running.reset();
    batch->handed_out = false;
    for (int i = 0; i < finished.results_size(); ++i) {
      batch->results.push_back(finished.results(i));
      state.input_sent |= SendsInput(actions[i]) && MayHaveRun(finished.results(i));
    }
    if (tenure.errand) {
      FinishErrand(state, tenure, *std::exchange(tenure.errand, std::nullopt));
    } else {
      FinishPart(state, tenure, actions, finished);
    }
  }
}

}  // namespace steadyhand::planner
