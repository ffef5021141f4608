#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "steadyhand/v1/event.pb.h"

namespace steadyhand::planner {

// The work on the current goal.
struct Attempt {
  // Whether one of the model's actions, or its call of a caller's tool, can have had an effect.
  bool input_sent = false;
  // The last few shell and file actions with their output, for the verifier.
  std::deque<std::string> recent_output;
  int failed_verifications = 0;
  // What the last verification found amiss, until the model is told.
  std::optional<std::string> mismatch;
  // A person's word on whether a `commits` goal took effect, and who gave it.
  v1::Decision ruling = v1::DECISION_UNSPECIFIED;
  std::string judge;
};

// How far a session has come with its goals.
struct Progress {
  std::vector<v1::Goal> goals;
  int reached = 0;
  Attempt attempt;
  // That of the weakest goal reached.
  v1::Verification verification = v1::VERIFICATION_UNSPECIFIED;
  // What the model said when it last called a goal done.
  std::string closing_words;
  // The typed result given since the model got its newest goal.
  std::string value;
  // Whether the session waits for further goals once these are reached.
  bool open = false;
  // Whether a person has sent input, which can commit whichever goal is open.
  bool person_acted = false;
  // For a conversation that has no summary to start from: the last one that there was, and the last
  // things said and done since.
  std::string summary;
  std::deque<std::string> recent_steps;

  // Null once every goal is reached.
  const v1::Goal* Current() const;
  // Whether the current goal may have done what must not happen twice.
  bool MayHaveCommitted() const;
  v1::Commit CommitState() const;

  void NoteAction(const v1::Action& action, const v1::ActionResult& result);
  void NoteStep(absl::string_view step);
  void NoteJudgement(const v1::GoalJudged& judgement);
};

}  // namespace steadyhand::planner
