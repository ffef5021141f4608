#include "services/planner/loop/waits.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"
#include "services/lib/session/time.h"
#include "services/planner/loop/ending.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMostPromptBytes = 16 << 10;

// Whether the session can go on as after a no, when nobody has responded.
bool SilenceMeansNo(const State& state, const v1::OpenWait& wait) {
  if (wait.kind() == v1::WAIT_KIND_FOLLOW_UP) return true;
  return wait.kind() != v1::WAIT_KIND_COMMIT &&
         state.session.spec().waits().on_timeout() == v1::ON_TIMEOUT_NO;
}

void SettleCommit(State& state, const v1::OpenWait& wait, const v1::Response& response,
                  const std::string& actor) {
  state.progress.attempt.ruling = response.decision();
  state.progress.attempt.judge = actor;
  if (response.decision() != v1::DECISION_NO) {
    // The person has spoken for the effect, and not for a result that may be what failed.
    if (!std::exchange(state.progress.value, "").empty()) {
      state.unread.push_back("Your result was not accepted. " +
                             state.progress.attempt.mismatch.value_or(""));
    }
    return;
  }
  state.ending =
      Failed(v1::FAILURE_REASON_VERIFICATION_FAILED,
             absl::StrCat(actor, " found that the goal took no effect. ", wait.prompt()));
}

void Unblock(State& state, Conduct& conduct, const v1::OpenWait& wait,
             const v1::Response& response) {
  if (response.decision() == v1::DECISION_NO) {
    state.ending = Failed(conduct.last_refusal == v1::REFUSAL_STALE_SCREEN
                              ? v1::FAILURE_REASON_STALE_SCREEN
                              : v1::FAILURE_REASON_ACTION_POLICY_VIOLATION,
                          wait.prompt());
    return;
  }
  conduct.refusals_in_a_row = 0;
  state.unread.push_back("You may go on, under the same rules. " + response.text());
}

}  // namespace

v1::OpenWait WaitFor(v1::WaitKind kind, absl::string_view prompt) {
  v1::OpenWait wait;
  wait.set_kind(kind);
  wait.set_prompt(Abbreviate(prompt, kMostPromptBytes));
  return wait;
}

steps::Record StartWait(const State& state, v1::OpenWait wait, absl::Time now) {
  wait.set_id(state.session.last_sequence() + 1);
  *wait.mutable_expire_time() = ToProto(
      std::min(now + FromProto(state.session.spec().waits().timeout()), EndOfLife(state.session)));
  steps::Record record;
  *record.event.mutable_wait_started()->mutable_wait() = std::move(wait);
  return record;
}

Step KeepWaiting(const State& state, absl::Time now) {
  const v1::OpenWait& wait = state.session.waits(0);
  const absl::Time expiry = FromProto(wait.expire_time());
  // Word on a commit is worth having even if the desktop has gone.
  const bool needs_desktop =
      wait.kind() != v1::WAIT_KIND_COMMIT && wait.kind() != v1::WAIT_KIND_FOLLOW_UP && !state.held;
  if (now < expiry) return steps::Await{expiry, needs_desktop};
  steps::Record record;
  record.event.mutable_wait_ended()->set_wait_id(wait.id());
  return record;
}

bool IsApprovalVoid(const State& state) {
  if (state.session.waits(0).kind() != v1::WAIT_KIND_APPROVAL || !state.tenure) return false;
  return !state.tenure->batch || !PlaceOf(*state.tenure->batch);
}

Step WithdrawApproval(const State& state) {
  steps::Record record;
  v1::WaitEnded& ended = *record.event.mutable_wait_ended();
  ended.set_wait_id(state.session.waits(0).id());
  ended.mutable_response()->set_decision(v1::DECISION_NO);
  ended.mutable_response()->set_text("A person has used the desktop since this was proposed.");
  return record;
}

void BeginWait(State& state, const v1::Event& event) {
  if (event.wait_started().has_ending()) {
    state.ending = event.wait_started().ending();
    state.held = true;
  }
  if (event.wait_started().wait().kind() != v1::WAIT_KIND_TOOL_CALL) return;
  // A caller's tool may post as well as a click may.
  state.input_sent = true;
  state.progress.attempt.input_sent = true;
  if (!state.tenure || !state.tenure->batch) return;
  Batch& batch = *state.tenure->batch;
  if (const auto place = PlaceOf(batch)) batch.asked_call = place->call;
}

void EndWait(State& state, const v1::Event& event) {
  if (state.session.waits().empty() || !state.tenure || state.held) return;
  const v1::OpenWait& wait = state.session.waits(0);
  Tenure& tenure = *state.tenure;
  tenure.fresh_look.reset();
  if (tenure.dialogue) tenure.dialogue->fruitless_replies = 0;

  v1::Response response = event.wait_ended().response();
  if (!event.wait_ended().has_response()) {
    if (!SilenceMeansNo(state, wait)) {
      state.ending =
          Failed(v1::FAILURE_REASON_WAIT_TIMEOUT, "nobody responded to: " + wait.prompt());
      return;
    }
    response.set_decision(v1::DECISION_NO);
    response.set_text("Nobody responded in time.");
  }

  Progress& progress = state.progress;
  if (wait.kind() == v1::WAIT_KIND_COMMIT) {
    SettleCommit(state, wait, response, event.actor());
  } else if (wait.kind() == v1::WAIT_KIND_BLOCKED) {
    Unblock(state, tenure.conduct, wait, response);
  } else if (wait.kind() == v1::WAIT_KIND_FOLLOW_UP) {
    progress.goals.insert(progress.goals.end(), response.goals().begin(), response.goals().end());
    progress.open = !response.goals().empty();
  } else if (wait.kind() == v1::WAIT_KIND_CHECK) {
    // Without evidence, a person has acted since the question was put, and it is put again.
    if (tenure.claim && !tenure.claim->evidence.empty()) tenure.claim->answers.push_back(response);
  } else if (const auto place = tenure.batch ? PlaceOf(*tenure.batch) : std::nullopt) {
    tenure.batch->responses[place->call] = response;
    if (wait.kind() == v1::WAIT_KIND_APPROVAL) tenure.batch->approved = wait;
    // Sent back, the model might do the same in a way that its provider lets pass.
    const v1::Approval& approval = tenure.batch->proposal.calls(place->call).approval();
    if (response.decision() == v1::DECISION_NO && !approval.safety_checks().empty()) {
      state.ending = Failed(v1::FAILURE_REASON_SAFETY_CHECK_DECLINED,
                            "the model's provider asked for a confirmation that was not given: " +
                                absl::StrJoin(approval.safety_checks(), "; "));
    }
    for (const std::string& check : approval.safety_checks())
      tenure.open_safety_checks.erase(check);
    state.progress.NoteStep(
        absl::StrCat(response.decision() == v1::DECISION_NO ? "Declined: " : "Answered: ",
                     Abbreviate(wait.prompt() + " " + wait.tool_call().input(), 200),
                     ", with: ", response.text()));
  }
}

}  // namespace steadyhand::planner
