#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "tests/integration/faults/rig/fault_plan.h"
#include "tests/integration/faults/rig/observer.h"

namespace steadyhand::testing {

// Inflicts faults on a busy cluster, and remembers which of them may end a session.
class Saboteur {
 public:
  Saboteur(Cluster& cluster, Observer& observer) : cluster_(cluster), observer_(observer) {}

  // Waits for the fault's moment, strikes, and restores the victim. Several threads may do so at
  // a time; each has a victim of its own.
  void Inflict(const Fault& fault);

  // The rest is for afterwards.
  bool Cancelled(const std::string& session) const { return cancelled_.contains(session); }
  // Whether the executor was killed, or was away for longer than planners bear, in that time.
  bool Destroyed(const Program& executor, absl::Time from, absl::Time to) const;
  // The number of faults of each kind.
  const std::map<std::string, int>& tally() const { return tally_; }

 private:
  struct Loss {
    const Program* executor;
    absl::Time from;
    absl::Time to;
  };

  // Null if the one that the fault calls for is already being harmed.
  Program* TakeVictim(const Fault& fault, const Passage& passage);
  void Note(const Fault& fault, const Program& victim);
  void Strike(const Fault& fault, Program& victim, Hold& hold);
  void Overtake(Program& executor, Hold& batch);

  Cluster& cluster_;
  Observer& observer_;
  std::mutex mutex_;
  std::set<const Program*> victims_;
  std::set<std::string> cancelled_;
  std::vector<Loss> losses_;
  std::map<std::string, int> tally_;
};

}  // namespace steadyhand::testing
