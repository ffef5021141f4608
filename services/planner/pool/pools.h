#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/planner/pool/executor_link.h"
#include "steadyhand/internal/v1/config.pb.h"

namespace steadyhand::planner {

// Finds the executors of every pool and follows what each is doing. This is only a view: the
// executor alone decides who holds it. Thread-safe.
class Pools {
 public:
  struct Member {
    std::string pool;
    std::shared_ptr<ExecutorLink> link;
    wire::ExecutorStatus status;
  };

  struct Grant {
    std::shared_ptr<ExecutorLink> link;
    wire::AcquireResponse lease;
  };

  using Resolve = std::function<absl::StatusOr<std::set<std::string>>(const std::string&)>;

  // `on_idle` is called whenever an executor comes on offer.
  Pools(wire::PlannerConfig config, Resolve resolve, std::function<void()> on_idle,
        rpc::Credentials credentials = {});
  ~Pools();

  std::vector<Member> Members() const;
  // The number of executors on offer, by pool.
  std::map<std::string, int> CountIdle() const;
  // Works for an executor that has left its pool too, as one does while it drains.
  std::shared_ptr<ExecutorLink> LinkTo(const std::string& address) const;
  // The executor that says that this session holds it. Null if none does.
  std::shared_ptr<ExecutorLink> HolderOf(const wire::SessionKey& session) const;

  // Leases an executor. Nothing if none is on offer.
  //
  // An executor that this session already holds is asked first, unless it is among `abandoned`.
  // The only error is its refusal, which means that it knows more of the session than the caller.
  absl::StatusOr<std::optional<Grant>> Acquire(const std::string& pool,
                                               const wire::AcquireRequest& request,
                                               const std::set<std::string>& abandoned);

 private:
  struct Entry {
    Member member;
    // After we have asked for it, its status is doubted until it changes or this passes.
    absl::Time doubted_until = absl::InfinitePast();

    bool OnOffer() const;
  };

  void Follow(const std::stop_token& stop);
  void Refresh();
  void OnStatus(const std::string& address, const wire::ExecutorStatus& status);
  std::shared_ptr<ExecutorLink> Pick(const std::string& pool, const wire::SessionKey& session,
                                     const std::set<std::string>& passed_over);

  const wire::PlannerConfig config_;
  const Resolve resolve_;
  const std::function<void()> on_idle_;
  const rpc::Credentials credentials_;
  // The last answer for each configured name, which stands while DNS is away.
  std::map<std::string, std::set<std::string>> resolved_;

  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;

  std::jthread follower_;
};

}  // namespace steadyhand::planner
