#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "tests/integration/faults/rig/program.h"

namespace steadyhand::testing {

// A planner's call on its way to a recorder or an executor, or the answer on its way back.
struct Passage {
  // "before Perform" or "after Perform". An Append is also named for each kind of event in it, as
  // in "after Append batch_started". An AppendTogether has the names of all its appends.
  std::set<std::string> boundaries;
  // Null if the planner has died since.
  Program* caller = nullptr;
  Program* callee = nullptr;
  // What the callee answered.
  absl::Status answer;
};

class Hold;

// Decides what becomes of each passage. Thread-safe.
class Network {
 public:
  // Waits while the passage is held or a link is silent. Returns whether it waited, or UNAVAILABLE
  // if it is lost.
  absl::StatusOr<bool> Carry(const Passage& passage);
  // How many passages have reached that boundary.
  int Count(const std::string& boundary);

 private:
  friend class Hold;

  struct Trap {
    std::string boundary;
    std::function<bool(const Passage&)> accepts;
    std::optional<Passage> caught;
    std::optional<absl::Status> fate;
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<std::shared_ptr<Trap>> traps_;
  std::map<std::string, int> counts_;
};

// Stops the next passage at a boundary, until it is passed or dropped or this object goes.
class Hold {
 public:
  // `accepts` may narrow the choice. The first passage that it accepts is the one held.
  Hold(Network& network, std::string boundary, std::function<bool(const Passage&)> accepts = {});
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { Pass(); }

  // Whether one came in time.
  bool Caught(absl::Duration timeout);
  // Throws if none comes.
  const Passage& Await();

  // The passage goes on, even if its caller has died or given up meanwhile.
  void Pass() { Decide(absl::OkStatus()); }
  void Drop() { Decide(absl::UnavailableError("the message was dropped")); }

 private:
  void Decide(const absl::Status& fate);

  Network& network_;
  const std::shared_ptr<Network::Trap> trap_;
};

}  // namespace steadyhand::testing
