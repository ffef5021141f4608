#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "services/planner/dispatch/runner.h"

namespace steadyhand::planner {

// Claims sessions that need a planner, gives each a thread, and keeps their claims and leases.
class Dispatcher {
 public:
  // `address` is where other planners reach this one. `work` is rung when an executor comes on
  // offer. The dispatcher rings `deliveries` when a webhook may be due.
  Dispatcher(const Surroundings& surroundings, std::string address, Doorbell& work,
             Doorbell& deliveries);
  // Hands every session over.
  ~Dispatcher();

  // Whether the Journal has ever answered.
  bool ready() const { return ready_; }

 private:
  struct Job {
    Job(const Surroundings& surroundings, const wire::ClaimedSession& claimed, Doorbell& work);

    Runner runner;
    std::atomic<bool> done = false;
    std::jthread thread;
  };

  void ClaimWork(const std::stop_token& stop);
  wire::ClaimSessionsRequest NextClaim();
  void RenewClaims(const std::stop_token& stop);
  void RenewLeases(const std::stop_token& stop);
  void FreeLeasesOfEndedSessions(const std::stop_token& stop);
  void OnNotice(const wire::Notice& notice);
  // Visits the runners that are still at work: all, or those of one session.
  void ForEachRunner(absl::FunctionRef<void(Runner&)> visit);
  void ForRunnersOf(const wire::SessionKey& session, absl::FunctionRef<void(Runner&)> visit);

  const Surroundings surroundings_;
  const std::string address_;
  const absl::Duration claim_duration_;
  const absl::Duration renewal_interval_;
  Doorbell& work_;
  Doorbell& deliveries_;
  std::atomic<bool> ready_ = false;

  std::mutex mutex_;
  std::list<Job> jobs_;
  // Pools with an executor that is held by a session which the record has as queued.
  std::set<std::string> pools_ahead_of_record_;

  std::jthread claimer_;
  std::vector<std::jthread> keepers_;
};

}  // namespace steadyhand::planner
