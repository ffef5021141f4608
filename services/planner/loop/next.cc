#include "services/planner/loop/next.h"

#include <absl/strings/str_cat.h>

#include "services/planner/loop/act.h"
#include "services/planner/loop/converse.h"
#include "services/planner/loop/errands.h"
#include "services/planner/loop/judge.h"
#include "services/planner/loop/messages.h"
#include "services/planner/loop/waits.h"

namespace steadyhand::planner {
namespace {

constexpr int kRefusalsBeforeWaiting = 3;

Step Brief(const State& state, const Tenure& tenure, const ModelFacts& model) {
  if (!tenure.dialogue) return steps::Record{Preamble(state, tenure, model)};
  if (!tenure.fresh_look) return steps::Record{LookErrand()};
  return steps::Record{Briefing(state, tenure, *tenure.fresh_look)};
}

Step AfterClaim(const State& state, const Tenure& tenure, const Claim& claim,
                const ModelFacts& model, absl::Time now) {
  const Progress& progress = state.progress;
  // Once a goal may have committed, nothing sends the model back to it.
  // Nor does a message set aside a check that the caller has answered.
  const bool unfinished =
      (!state.unread.empty() && claim.answers.empty()) || LacksResult(state, tenure);
  if (progress.Current() == nullptr || (unfinished && !progress.MayHaveCommitted())) {
    return Brief(state, tenure, model);
  }
  return Judge(state, claim, model, now);
}

// Nothing if the model may be asked again.
std::optional<Step> CheckConduct(const State& state, const Conduct& conduct, absl::Time now) {
  if (conduct.refusals_in_a_row >= kRefusalsBeforeWaiting) {
    const bool stale = conduct.last_refusal == v1::REFUSAL_STALE_SCREEN;
    const std::string prompt =
        absl::StrCat(kRefusalsBeforeWaiting, " batches in a row were refused, the last because ",
                     stale ? "the screen had changed." : "it broke the policy.");
    return StartWait(state, WaitFor(v1::WAIT_KIND_BLOCKED, prompt), now);
  }
  const int most = state.session.spec().limits().max_repeats();
  if (most == 0 || conduct.repeats < most) return std::nullopt;
  return steps::Finish{
      Failed(v1::FAILURE_REASON_STUCK,
             absl::StrCat("the same input left the same screen ", most, " times in a row"))};
}

// Whether the model must be told something before it is asked again.
bool HasNews(const State& state, const Tenure& tenure, const Dialogue& dialogue) {
  const Progress& progress = state.progress;
  return dialogue.conversation.turns.empty() || !state.unread.empty() ||
         (progress.Current() != nullptr && tenure.given_goal <= progress.reached) ||
         dialogue.ReplyEndingIn(v1::STOP_REASON_END_TURN) != nullptr;
}

Step Work(const State& state, const Tenure& tenure, const ModelFacts& model, absl::Time now) {
  if (!tenure.set_up) return steps::Record{SetUpErrand(state.session.spec())};
  if (tenure.batch) return Act(state, tenure, *tenure.batch, now);
  if (tenure.claim) return AfterClaim(state, tenure, *tenure.claim, model, now);
  if (const auto& mismatch = state.progress.attempt.mismatch) {
    std::optional<Step> step = AfterMismatch(state, tenure, *mismatch, now);
    return step ? *std::move(step) : Brief(state, tenure, model);
  }
  if (!tenure.dialogue) return Brief(state, tenure, model);

  const Dialogue& dialogue = *tenure.dialogue;
  if (const v1::ModelReplied* reply = dialogue.ReplyEndingIn(v1::STOP_REASON_TOOL_USE)) {
    return steps::Record{Proposal(state, tenure, *reply)};
  }
  if (std::optional<Step> step = CheckConduct(state, tenure.conduct, now)) return *std::move(step);
  // A paused turn must be the last of its request.
  const bool paused = dialogue.ReplyEndingIn(v1::STOP_REASON_PAUSED) != nullptr;
  if (!paused && HasNews(state, tenure, dialogue)) return Brief(state, tenure, model);
  return Converse(state.session, dialogue, model);
}

}  // namespace

Step Next(const State& state, const ModelFacts& model, absl::Time now) {
  if (state.cancel) return steps::Finish{Cancelled(*state.cancel)};
  if (!state.session.waits().empty()) return KeepWaiting(state, now);
  const bool late = now >= DeadlineOf(state);
  if (!state.tenure && state.ending) return steps::Finish{*state.ending};
  if (!state.tenure) return late ? Step(steps::Finish{TimedOut(state, now)}) : steps::Lease{};

  const Tenure& tenure = *state.tenure;
  if (BatchInFlight(state) != nullptr || tenure.errand) {
    if (late) return steps::Finish{TimedOut(state, now)};
    return BatchInFlight(state) != nullptr ? Step(steps::Execute{}) : StartErrand(*tenure.errand);
  }
  if (state.ending) return Conclude(state, *state.ending);
  if (state.progress.Current() == nullptr && !LacksResult(state, tenure)) {
    if (!state.progress.open || late) return Conclude(state, Succeeded(state.progress));
    return StartWait(state, WaitFor(v1::WAIT_KIND_FOLLOW_UP, state.progress.closing_words), now);
  }
  const Step step = late ? steps::Finish{TimedOut(state, now)} : Work(state, tenure, model, now);
  const auto* finish = std::get_if<steps::Finish>(&step);
  return finish == nullptr ? step : Conclude(state, finish->ending);
}

}  // namespace steadyhand::planner
