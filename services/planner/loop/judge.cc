#include "services/planner/loop/judge.h"

#include <absl/strings/str_cat.h>

#include "services/planner/loop/checks.h"
#include "services/planner/loop/converse.h"
#include "services/planner/loop/ending.h"
#include "services/planner/loop/errands.h"
#include "services/planner/loop/verifier.h"
#include "services/planner/loop/waits.h"
#include "services/planner/models/provider_table.h"
#include "services/planner/toolsets/verdict.h"

namespace steadyhand::planner {
namespace {

// An unspecified verification says that the goal is not reached.
steps::Record Judged(const Progress& progress, v1::Verification verification,
                     const std::string& finding) {
  steps::Record record;
  v1::GoalJudged& judged = *record.event.mutable_goal_judged();
  judged.set_goal(progress.reached + 1);
  judged.set_reached(verification != v1::VERIFICATION_UNSPECIFIED);
  judged.set_verification(verification);
  judged.set_finding(finding);
  return record;
}

steps::Record NotReached(const Progress& progress, const std::string& finding) {
  return Judged(progress, v1::VERIFICATION_UNSPECIFIED, finding);
}

// Nothing if they all pass.
std::optional<Step> RunChecks(const State& state, const v1::Goal& goal, const Claim& claim,
                              absl::Time now) {
  auto result = claim.evidence.begin();
  for (const v1::Check& check : goal.checks()) {
    if (check.has_question()) continue;
    if (const auto finding = FindingOf(check, *++result))
      return NotReached(state.progress, *finding);
  }
  auto answer = claim.answers.begin();
  for (const v1::Check& check : goal.checks()) {
    if (!check.has_question()) continue;
    if (answer == claim.answers.end()) {
      return StartWait(state, WaitFor(v1::WAIT_KIND_CHECK, check.question()), now);
    }
    if (answer->decision() == v1::DECISION_NO) {
      return NotReached(state.progress,
                        "The caller's own records do not show it. " + answer->text());
    }
    ++answer;
  }
  return std::nullopt;
}

Step Weigh(const State& state, const Claim& claim, const ModelFacts& model, absl::Time now) {
  const Progress& progress = state.progress;
  const v1::Goal& goal = claim.goal ? *claim.goal : *progress.Current();
  const bool asks_model = !state.session.spec().verification().disabled();
  if (!asks_model && goal.checks().empty())
    return Judged(progress, v1::VERIFICATION_UNVERIFIED, "");
  if (claim.evidence.empty()) return steps::Record{VerifyErrand(state.session.spec(), goal)};
  if (std::optional<Step> step = RunChecks(state, goal, claim, now)) return *std::move(step);
  if (!asks_model) return Judged(progress, v1::VERIFICATION_CHECKED, "The checks passed.");

  if (!claim.verifier)
    return steps::Record{VerifierPreamble(DialectName(model.info.api()), state.conversations + 1)};
  const Dialogue& verifier = *claim.verifier;
  const v1::ConversationStarted& start = verifier.conversation.start;
  if (verifier.conversation.turns.empty()) {
    return steps::Record{VerifierQuestion(state, goal, claim, start)};
  }
  const v1::ModelReplied* reply = verifier.ReplyEndingIn(v1::STOP_REASON_TOOL_USE);
  if (reply == nullptr) return Converse(state, verifier, model);
  const absl::StatusOr<Verdict> verdict = ReadVerdict(*reply);
  if (!verdict.ok()) return steps::Record{VerifierCorrection(start, *reply, verdict.status())};
  if (!verdict->holds) return NotReached(progress, verdict->finding);
  return Judged(progress,
                goal.checks().empty() ? v1::VERIFICATION_MODEL_VERIFIED : v1::VERIFICATION_CHECKED,
                verdict->finding);
}

}  // namespace

Step Judge(const State& state, const Claim& claim, const ModelFacts& model, absl::Time now) {
  Step step = Weigh(state, claim, model, now);
  auto* record = std::get_if<steps::Record>(&step);
  if (claim.only_asks && record != nullptr && record->event.has_goal_judged() &&
      (claim.goal || !record->event.goal_judged().reached())) {
    record->event.mutable_goal_judged()->set_goal(0);
  }
  return step;
}

std::optional<Step> AfterMismatch(const State& state, const Tenure& tenure,
                                  const std::string& mismatch, absl::Time now) {
  const Progress& progress = state.progress;
  const Attempt& attempt = progress.attempt;
  if (attempt.ruling == v1::DECISION_YES) {
    return Judged(progress, v1::VERIFICATION_CHECKED,
                  attempt.judge + " confirmed that it took effect.");
  }
  if (progress.MayHaveCommitted()) {
    if (!tenure.fresh_look) return steps::Record{LookErrand(state.session.spec())};
    v1::OpenWait wait = WaitFor(
        v1::WAIT_KIND_COMMIT,
        absl::StrCat("Did goal ", progress.reached + 1,
                     " take effect? It sent input, and then failed its verification: ", mismatch));
    *wait.mutable_frame() = *tenure.fresh_look;
    return StartWait(state, std::move(wait), now);
  }
  if (attempt.failed_verifications <= state.session.spec().verification().max_retries())
    return std::nullopt;
  return steps::Finish{
      Failed(v1::FAILURE_REASON_VERIFICATION_FAILED,
             absl::StrCat("goal ", progress.reached + 1, " is not reached: ", mismatch))};
}

}  // namespace steadyhand::planner
