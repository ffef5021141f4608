#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/time/time.h>

#include "services/planner/models/conversation.h"
#include "steadyhand/v1/event.pb.h"

namespace steadyhand::planner {

// A batch, from its proposal until the model has been told of its results.
struct Batch {
  int64_t proposed_sequence = 0;
  v1::BatchProposed proposal;
  // The actions before the first invalid call.
  std::vector<v1::Action> actions;
  // 0 until its intent is recorded.
  int64_t started_sequence = 0;
  std::optional<v1::BatchFinished> finished;

  bool InFlight() const { return started_sequence != 0 && !finished; }
};

// What has gone wrong with the model lately.
struct Setbacks {
  // The last call's failure, until a reply or a prune answers it.
  std::optional<v1::ModelCallFailed> failure;
  int failures_in_a_row = 0;
  absl::Time retry_time = absl::InfinitePast();
  // Replies since one of the model's actions last ran.
  int fruitless_replies = 0;
  int cut_off_replies = 0;
};

// What belongs to one lease, and is forgotten with it.
struct Tenure {
  v1::DesktopLeased desktop;
  // The hashes of the two newest `BatchStarted` events.
  std::string batch_hash;
  std::string previous_batch_hash;
  std::optional<Batch> batch;
  std::optional<Conversation> conversation;
  // The model's last reply, until something answers it.
  std::optional<v1::ModelReplied> reply;
  Setbacks setbacks;
};

// Everything that a planner knows about a session: a pure fold over its log.
struct State {
  v1::Session session;
  std::string last_hash;
  std::optional<Tenure> tenure;
  // The executors of earlier tenures.
  std::set<std::string> lost_executors;
  int conversations = 0;
  // Whether a finished batch can have sent input.
  bool input_sent = false;
  std::optional<v1::CancelRequested> cancel;
};

// `event` is the log's next, with its hash.
void Apply(State& state, const v1::Event& event);

// The batch whose intent is recorded and whose fate is not, or null.
const Batch* BatchInFlight(const State& state);

// When the session fails for waiting or for running too long.
absl::Time DeadlineOf(const State& state);

}  // namespace steadyhand::planner
