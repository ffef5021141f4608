#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/time/time.h>

#include "services/lib/policy/policy.h"
#include "services/planner/loop/batch.h"
#include "services/planner/loop/dialogue.h"
#include "services/planner/loop/progress.h"
#include "services/planner/loop/turn.h"

namespace steadyhand::planner {

// The word of the model or the caller that a goal is done, until that is judged.
struct Claim {
  // What is judged, if not the current goal as it stands.
  std::optional<v1::Goal> goal;
  // It comes of `verify_only`, so a mismatch has no consequence.
  bool only_asks = false;
  // The results of the errand that looks and checks: the screenshot, then each command.
  std::vector<v1::ActionResult> evidence;
  // The caller's answers to the goal's questions, in order.
  std::vector<v1::Response> answers;
  std::optional<Dialogue> verifier;
};

// How the model's batches have fared lately.
struct Conduct {
  // Since it last had input carried out.
  int refusals_in_a_row = 0;
  v1::Refusal last_refusal = v1::REFUSAL_UNSPECIFIED;
  std::string last_refusals_cause;
  // Its last input to the screen, the screen that this left, and how often in a row both were so.
  std::string last_input;
  std::string last_screen;
  int repeats = 0;
};

// How far a session's routine has come.
struct Replay {
  bool active() const { return !steps.empty() && !stopped; }

  std::vector<v1::RoutineStep> steps;
  size_t next = 0;
  // What the `Expect` of that step found. It holds only as long as `Tenure::fresh_look` does.
  std::optional<v1::ActionResult> sighting;
  // How often that step has met a stale screen.
  int stale_screens = 0;
  // Why it cannot go on, once that is so.
  std::string doubt;
  bool stopped = false;
  // In words, the inputs that it has sent for the goal `goal`.
  std::vector<std::string> sent;
  int goal = 1;
};

// What belongs to one lease, and is forgotten with it.
struct Tenure {
  v1::DesktopLeased desktop;
  // The hashes of the two newest `BatchStarted` events.
  std::string batch_hash;
  std::string previous_batch_hash;
  bool set_up = false;
  // The model's batch, until it is told of the results.
  std::optional<Batch> batch;
  // The session's own batch, until it has finished.
  std::optional<Batch> errand;
  // A screenshot since which the session has neither acted nor waited.
  std::optional<v1::Frame> fresh_look;
  // The digest of the screenshot on which the model's next input is taken to be chosen.
  std::string basis;
  // Likewise for its input to the browser.
  std::string page_basis;
  // Looks at the page that have failed in a row. The next one mends a crashed tab or browser.
  int failed_page_looks = 0;
  // The newest screenshot of the desktop that is the model's own.
  v1::Frame screen;
  // A person has sent input, and whoever decides has not been told.
  bool overtaken = false;
  // Once a person has sent input: the digests of the newest screenshots since. The executor cannot
  // tell their changes from the session's own, so it would let an older one pass.
  std::optional<std::deque<std::string>> seen_since_person;
  // The model must be shown the screen before it is asked again.
  bool screen_unseen = false;
  // The caller's screenshots no longer have the size with which the dialogue began.
  bool resized = false;
  std::optional<Dialogue> dialogue;
  // The newest goal that the dialogue was given, from 1.
  int given_goal = 0;
  // The goal with which the dialogue goes on from the one before, until it is given again.
  int resumed_goal = 0;
  std::optional<Claim> claim;
  // By a check, since the model was last told anything.
  bool shell_restarted = false;
  policy::Context context;
  Conduct conduct;
  // What the provider wanted confirmed, and nobody has. The model's next input needs that instead,
  // since the provider may not flag a second try.
  std::set<std::string> open_safety_checks;
  // One for each declared output, unless the model has been asked since.
  std::vector<v1::ActionResult> collected;
};

// Everything that a planner knows about a session: a pure fold over its log.
struct State {
  v1::Session session;
  std::string last_hash;
  // The spec's, until its fallback takes over.
  std::string model;
  // The operator's, then the caller's.
  std::vector<v1::Policy> policies;
  Progress progress;
  Turns turns;
  Replay replay;
  std::optional<Tenure> tenure;
  // The executors of earlier tenures.
  std::set<std::string> lost_executors;
  int conversations = 0;
  // Whether a finished batch, or a call of a caller's tool, can have had an effect.
  bool input_sent = false;
  // What the model has yet to be told by callers and people.
  std::vector<std::string> unread;
  // What callers have added to the open goal, told or not: the newest 256 messages.
  std::deque<std::string> messages;
  absl::Time wait_start;
  // The length of the waits that are over.
  absl::Duration waited;
  // Set by an event that leaves the session nothing but to end so.
  std::optional<v1::SessionEnded> ending;
  // Whether its desktop is or was held, after that failure.
  bool held = false;
  std::optional<v1::CancelRequested> cancel;
};

// `event` is the log's next, with its hash.
void Apply(State& state, const v1::Event& event);

// Takes a caller's message for the model.
void Hear(State& state, const std::string& message);

// The batch with a part whose intent is recorded and whose fate is not, or null.
const Batch* BatchInFlight(const State& state);

// The conversation in which the model is next asked, or null.
const Dialogue* ActiveDialogue(const State& state);

// Whether every goal is reached, with the typed result if one is wanted.
bool IsWorkDone(const State& state);

// When a session that has had a desktop must end, however long it has waited.
absl::Time EndOfLife(const v1::Session& session);

// When the session fails for being queued or for running too long.
absl::Time DeadlineOf(const State& state);

}  // namespace steadyhand::planner
