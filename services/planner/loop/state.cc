#include "services/planner/loop/state.h"

#include <algorithm>
#include <utility>

#include "services/lib/session/actions.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/planner/loop/controls.h"
#include "services/planner/loop/direct.h"
#include "services/planner/loop/ending.h"
#include "services/planner/loop/predict.h"
#include "services/planner/loop/replay.h"
#include "services/planner/loop/turns.h"
#include "services/planner/loop/waits.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

// Storing the outputs of finished work is worth passing the deadline for.
constexpr absl::Duration kCollectingGrace = absl::Minutes(1);
constexpr size_t kMostMessagesKept = 256;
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

void Show(Tenure& tenure, const v1::Frame& screen) {
  (screen.of_page() ? tenure.page_basis : tenure.basis) = screen.image().sha256();
  if (!screen.of_page()) tenure.screen = screen;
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

// A new desktop makes it good, where it came of losing the old one.
bool IsAnErrandsFailure(const v1::SessionEnded& ending) {
  const v1::FailureReason reason = ending.result().failure_reason();
  return reason == v1::FAILURE_REASON_SETUP_FAILED || reason == v1::FAILURE_REASON_DESKTOP_LOST;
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

void NoteReply(State& state, Tenure& tenure, const v1::ModelReplied& reply) {
  tenure.fresh_look.reset();
  tenure.collected.clear();
  if (tenure.dialogue->summary) {
    state.progress.summary = reply.text();
    state.progress.recent_steps.clear();
  } else if (const std::string& words = reply.text().empty() ? reply.reasoning() : reply.text();
             reply.has_content() && !words.empty()) {
    state.progress.NoteStep("Noted: " + words);
  }
  if (reply.scrubbed()) {
    tenure.dialogue.reset();
    // A model that starts afresh might commit again.
    if (state.progress.MayHaveCommitted()) tenure.claim.emplace();
  } else if (tenure.dialogue->ReplyEndingIn(v1::STOP_REASON_END_TURN) != nullptr) {
    tenure.claim.emplace();
    state.progress.closing_words = reply.text();
  }
}

void NoteMessage(State& state, Tenure& tenure, const v1::MessageAdded& message) {
  // The pictures of results were noted with their batch, and one with a grid is no basis.
  for (const v1::Part& part : message.parts()) {
    if (part.has_image() && message.tool_results().empty()) Show(tenure, part.image());
  }
  if (message.goal() != 0) tenure.given_goal = message.goal();
  if (message.goal() != 0 && message.goal() != std::exchange(tenure.resumed_goal, 0)) {
    tenure.conduct = {};
    state.progress.value.clear();
  }
  if (tenure.batch) {
    for (int i = 0; i < message.tool_results_size(); ++i) {
      const v1::Call& call = tenure.batch->proposal.calls(i);
      if (call.has_result() && !message.tool_results(i).is_error())
        state.progress.value = call.result();
      if (call.approval().safety_checks().empty() || tenure.open_safety_checks.empty()) continue;
      state.progress.NoteStep("A call needed a confirmation, and got this instead: " +
                              message.tool_results(i).parts(0).text());
      // A provider goes on only from a check that is acknowledged.
      tenure.dialogue->outdated = true;
    }
  }
  // Every message carries all that the model has yet to be told.
  state.unread.clear();
  tenure.shell_restarted = false;
  tenure.overtaken = false;
  if (message.tool_results().empty()) tenure.screen_unseen = false;
  state.progress.attempt.mismatch.reset();
  tenure.batch.reset();
  tenure.claim.reset();
}

// A new conversation has heard none of the callers' messages.
void RepeatMessages(State& state) {
  std::erase_if(state.unread, [&](const std::string& text) {
    return std::ranges::find(state.messages, text) != state.messages.end();
  });
  state.unread.insert(state.unread.begin(), state.messages.begin(), state.messages.end());
}

void ApplyToDialogues(State& state, Tenure& tenure, const v1::Event& event) {
  if (event.has_conversation_started()) {
    Dialogue started{.conversation = {.start = event.conversation_started()}};
    if (!event.conversation_started().verifies()) {
      const v1::HandoverKind handover = event.conversation_started().handover().kind();
      tenure.dialogue = std::move(started);
      tenure.resumed_goal = handover != v1::HANDOVER_KIND_UNSPECIFIED ? tenure.given_goal : 0;
      tenure.given_goal = 0;
      tenure.batch.reset();
      // A model that starts afresh might commit again.
      const bool afresh =
          std::exchange(tenure.resized, false) || handover != v1::HANDOVER_KIND_UNSPECIFIED;
      if (afresh && state.progress.MayHaveCommitted()) {
        tenure.claim.emplace();
      } else {
        RepeatMessages(state);
      }
    } else if (tenure.claim) {
      tenure.claim->verifier = std::move(started);
    }
  } else if (tenure.dialogue &&
             ConversationOf(event) == tenure.dialogue->conversation.start.conversation()) {
    Apply(*tenure.dialogue, event);
    if (event.has_model_replied()) NoteReply(state, tenure, event.model_replied());
    if (event.has_message_added()) NoteMessage(state, tenure, event.message_added());
  } else if (tenure.claim && tenure.claim->verifier) {
    Apply(*tenure.claim->verifier, event);
    if (event.model_replied().scrubbed()) tenure.claim->verifier.reset();
  }
}

void ChangeModel(State& state, Tenure& tenure, const v1::ModelChanged& change) {
  state.model = change.model();
  if (tenure.claim) tenure.claim->verifier.reset();
  if (!tenure.dialogue) return;
  ForgetFailures(*tenure.dialogue);
  tenure.dialogue->outdated = !change.keeps_conversation();
}

void Create(State& state, const v1::SessionCreated& created) {
  state.model = created.spec().model().id();
  state.policies.assign(created.operator_policies().begin(), created.operator_policies().end());
  if (created.spec().has_policy()) state.policies.push_back(created.spec().policy());
  state.progress.goals.assign(created.spec().goals().begin(), created.spec().goals().end());
  state.progress.open = created.spec().waits().keep_open() || created.spec().goals().empty();
  state.replay.steps.assign(created.routine_steps().begin(), created.routine_steps().end());
}

void NoteNewState(State& state, v1::SessionState before, absl::Time time) {
  if (before == v1::SESSION_STATE_WAITING) state.waited += time - state.wait_start;
  state.wait_start = time;
  state.turns.last_active = time;
}

}  // namespace

void Apply(State& state, const v1::Event& event) {
  // First, while the summary still holds the wait and the controller.
  ApplyToTurns(state, event);
  if (event.has_wait_ended()) EndWait(state, event);
  if (event.has_controls_changed()) ChangeControls(state, event);
  const v1::SessionState before = state.session.state();
  steadyhand::Apply(state.session, event);
  if (state.session.state() != before) NoteNewState(state, before, FromProto(event.time()));
  state.last_hash = event.hash();
  if (event.has_session_created()) Create(state, event.session_created());
  if (event.has_conversation_started()) state.conversations += 1;
  if (event.has_wait_started()) BeginWait(state, event);
  if (event.has_message_received()) Hear(state, event.message_received().text());
  if (event.has_cancel_requested() && !state.cancel) state.cancel = event.cancel_requested();
  if (event.has_desktop_leased()) state.tenure = Tenure{.desktop = event.desktop_leased()};
  if (!state.tenure) return;

  Tenure& tenure = *state.tenure;
  if (event.has_desktop_lost()) {
    state.lost_executors.insert(tenure.desktop.executor());
    state.tenure.reset();
    if (state.ending && IsAnErrandsFailure(*state.ending)) state.ending.reset();
  } else if (event.has_model_changed()) {
    ChangeModel(state, tenure, event.model_changed());
  } else if (event.has_goal_judged()) {
    const v1::GoalJudged& judged = event.goal_judged();
    if (judged.goal() != 0) state.progress.NoteJudgement(judged);
    if (judged.goal() != 0 && judged.reached()) {
      std::erase_if(state.messages, [&](const std::string& text) {
        return std::ranges::count(state.unread, text) == 0;
      });
    }
    if (judged.goal() != 0 && tenure.batch) tenure.batch->overtaken = true;
    tenure.claim.reset();
    if (tenure.dialogue) tenure.dialogue->fruitless_replies = 0;
  } else {
    ApplyToBatches(state, tenure, event);
    ApplyToDialogues(state, tenure, event);
  }
  if (state.replay.active()) ApplyToReplay(state, tenure, event);
  if (state.session.spec().mode() == v1::MODE_DIRECT) ApplyToDirect(state, tenure, event);
  if (state.session.spec().mode() == v1::MODE_PREDICT) BeginPrediction(state, tenure);
}

void Hear(State& state, const std::string& message) {
  state.unread.push_back(message);
  state.messages.push_back(message);
  if (state.messages.size() > kMostMessagesKept) state.messages.pop_front();
}

const Batch* BatchInFlight(const State& state) {
  if (!state.tenure) return nullptr;
  const std::optional<Batch>& batch =
      state.tenure->errand ? state.tenure->errand : state.tenure->batch;
  return batch && batch->running ? &*batch : nullptr;
}

const Dialogue* ActiveDialogue(const State& state) {
  if (!state.tenure) return nullptr;
  const std::optional<Claim>& claim = state.tenure->claim;
  const std::optional<Dialogue>& dialogue = claim ? claim->verifier : state.tenure->dialogue;
  return dialogue ? &*dialogue : nullptr;
}

bool IsWorkDone(const State& state) {
  return state.progress.Current() == nullptr &&
         (state.session.spec().result_schema().empty() || !state.progress.value.empty());
}

absl::Time EndOfLife(const v1::Session& session) {
  const v1::Limits& limits = session.spec().limits();
  if (!limits.has_max_lifetime()) return absl::InfiniteFuture();
  return FromProto(session.start_time()) + FromProto(limits.max_lifetime());
}

absl::Time DeadlineOf(const State& state) {
  const v1::Session& session = state.session;
  if (!session.has_start_time()) {
    return FromProto(session.create_time()) + FromProto(session.spec().queue().max_wait());
  }
  if (session.state() == v1::SESSION_STATE_WAITING) return EndOfLife(session);
  const bool collecting = state.tenure && state.tenure->errand &&
                          state.tenure->errand->proposal.errand() == v1::ERRAND_COLLECT;
  const absl::Time worked_out = FromProto(session.start_time()) + state.waited +
                                FromProto(session.spec().limits().max_duration());
  return std::min(worked_out, EndOfLife(session)) +
         (collecting ? kCollectingGrace : absl::ZeroDuration());
}

}  // namespace steadyhand::planner
