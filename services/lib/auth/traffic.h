#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <absl/base/thread_annotations.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

namespace steadyhand::auth {

// A stream also stands for a call that waits, which must not keep out the call that would end it.
// Those by which a person takes, uses and returns the controls wait too, but no watcher may keep
// them out. Each kind is counted by itself.
enum class CallKind { kCall, kStream, kControls };

// What one tenant may ask of one process. All tenants together may have twice as much open.
struct TrafficLimits {
  // The threads that a server needs for all of that, and for calls that are yet to be judged.
  int Threads() const { return 2 * (streams + 2 * calls) + 512; }

  int streams = 1024;
  // Of `kCall`, and as many of `kControls`.
  int calls = 256;
  // Of all kinds, each second. What is left unused is saved up for ten seconds.
  int rate = 2000;
};

// Counts the calls of each tenant. Thread-safe, and outlives its places.
class Traffic {
 public:
  // Held for as long as a call is open.
  using Place = std::shared_ptr<void>;

  explicit Traffic(const TrafficLimits& limits) : limits_(limits) {}

  // RESOURCE_EXHAUSTED, with a retry delay, beyond a limit.
  absl::StatusOr<Place> Enter(const std::string& tenant, CallKind kind);

 private:
  // By `CallKind`.
  using Counts = std::array<int, 3>;
  struct Tenant {
    Counts open{};
    // When the calls so far would have been over, had they come at the highest rate.
    absl::Time paid_until = absl::InfinitePast();
  };

  const TrafficLimits limits_;
  std::mutex mutex_;
  Counts open_ ABSL_GUARDED_BY(mutex_){};
  // Only an operator can make a tenant, so none is forgotten.
  std::map<std::string, Tenant> tenants_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace steadyhand::auth
