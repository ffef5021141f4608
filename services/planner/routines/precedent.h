#pragma once

#include <map>
#include <optional>
#include <vector>

#include <absl/status/status.h>

#include "steadyhand/v1/event.pb.h"

namespace steadyhand::planner {

// A screenshot of the whole desktop.
struct Sight {
  v1::Frame frame;
  v1::Front front;
};

// An input that a session sent, or the moment at which a goal was found reached.
struct Move {
  int goal = 0;
  // With points for targets. Absent at the end of a goal.
  std::optional<v1::Action> action;
  Sight before;
  Sight after;
  // Whether the input before was of the same batch, and so came just before it.
  bool at_once = false;
};

// Reads off a session's log what a routine would have to repeat.
class Precedent {
 public:
  static constexpr size_t kMostMoves = 500;

  // NOT_REPLAYABLE if the event shows something that a routine cannot do.
  absl::Status Add(const v1::Event& event);

  const std::vector<Move>& moves() const { return moves_; }

 private:
  struct Proposal {
    v1::Errand errand = v1::ERRAND_UNSPECIFIED;
    std::vector<v1::Action> actions;
  };

  absl::Status AddResults(const v1::BatchFinished& finished);

  std::vector<Move> moves_;
  int goal_ = 1;
  std::optional<Sight> screen_;
  // The newest of the session's own, and the newest of the others, by sequence number.
  std::map<int64_t, Proposal> proposals_;
  v1::BatchStarted started_;
};

absl::Status NotReplayable(absl::string_view why);

}  // namespace steadyhand::planner
