#include "services/planner/loop/progress.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "services/lib/base/text.h"
#include "services/lib/session/actions.h"
#include "services/planner/loop/batch.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMostOutputsKept = 8;
constexpr size_t kMostOutputBytes = 4000;
constexpr size_t kMostStepsKept = 60;
constexpr size_t kMostStepBytes = 400;

// Empty for an action whose effect is on the screen.
std::string Heading(const v1::Action& action) {
  if (action.has_shell())
    return "Ran " + Quote(Abbreviate(action.shell().command(), kMostOutputBytes));
  if (action.browser().has_read_text()) return "Read the page's text";
  if (action.has_read_clipboard()) return "Read the clipboard";
  if (action.has_view_file()) return "Viewed " + Quote(action.view_file().path());
  if (action.has_create_file()) {
    return absl::StrCat("Wrote ",
                        Quote(Abbreviate(action.create_file().content(), kMostOutputBytes)), " to ",
                        Quote(action.create_file().path()));
  }
  if (action.has_replace_in_file()) return "Edited " + Quote(action.replace_in_file().path());
  if (action.has_insert_in_file()) return "Edited " + Quote(action.insert_in_file().path());
  return "";
}

}  // namespace

const v1::Goal* Progress::Current() const {
  return reached < std::ssize(goals) ? &goals[reached] : nullptr;
}

bool Progress::MayHaveCommitted() const {
  return Current() != nullptr && Current()->commits() && attempt.input_sent;
}

v1::Commit Progress::CommitState() const {
  const auto commits = [](const v1::Goal& goal) { return goal.commits(); };
  if (MayHaveCommitted() && attempt.ruling == v1::DECISION_UNSPECIFIED) return v1::COMMIT_IN_DOUBT;
  if (attempt.ruling == v1::DECISION_YES ||
      std::any_of(goals.begin(), goals.begin() + reached, commits)) {
    return v1::COMMIT_COMMITTED;
  }
  if (std::ranges::none_of(goals, commits)) return v1::COMMIT_UNSPECIFIED;
  return person_acted && attempt.ruling != v1::DECISION_NO ? v1::COMMIT_IN_DOUBT
                                                           : v1::COMMIT_NOT_COMMITTED;
}

void Progress::NoteAction(const v1::Action& action, const v1::ActionResult& result) {
  if (!MayHaveRun(result)) return;
  attempt.input_sent = attempt.input_sent || SendsInput(action);
  if (SendsInput(action)) {
    NoteStep((result.outcome() == v1::OUTCOME_DONE ? "Done: " : "Partly done: ") +
             action.ShortDebugString());
  }
  const std::string heading = Heading(action);
  if (heading.empty()) return;
  attempt.recent_output.push_back(absl::StrCat(
      heading, ", which gave ", Quote(Abbreviate(OutputPart(result).text(), kMostOutputBytes))));
  if (attempt.recent_output.size() > kMostOutputsKept) attempt.recent_output.pop_front();
}

void Progress::NoteStep(absl::string_view step) {
  recent_steps.push_back(Abbreviate(step, kMostStepBytes));
  if (recent_steps.size() > kMostStepsKept) recent_steps.pop_front();
}

void Progress::NoteJudgement(const v1::GoalJudged& judgement) {
  if (!judgement.reached()) {
    attempt.failed_verifications += 1;
    attempt.mismatch = judgement.finding();
    return;
  }
  verification =
      reached == 0 ? judgement.verification() : std::min(verification, judgement.verification());
  reached += 1;
  attempt = {};
  NoteStep("That goal is reached. All that follows is for the next.");
}

}  // namespace steadyhand::planner
