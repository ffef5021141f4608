#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/executor.pb.h"

namespace steadyhand::executor {

struct LeaseTimers {
  // A lease that is neither renewed nor used ends after this long.
  absl::Duration unused_timeout = absl::Seconds(5);
  // After this long without a call, held input is released.
  absl::Duration renewal_timeout = absl::Seconds(10);
  // After this long without a call, the lease ends.
  absl::Duration grace = absl::Minutes(10);
  // No lease lasts longer.
  absl::Duration longest_life = absl::Hours(2) + absl::Minutes(5);
};

// A batch that a lease has accepted.
struct Batch {
  std::string hash;
  std::stop_source stop;
  // Set once, when the batch has finished.
  std::optional<wire::BatchReport> report;
};

// One session's hold on the desktop: the rules on who may act, and on what may run next. It has no
// clock and no thread, and is not thread-safe.
class Lease {
 public:
  Lease(const wire::AcquireRequest& request, const LeaseTimers& timers);

  const wire::SessionKey& session() const { return session_; }
  bool BelongsTo(const wire::SessionKey& session) const;
  const std::string& token() const { return token_; }
  bool used() const { return used_; }
  // Null before the first.
  const std::shared_ptr<Batch>& last_batch() const { return last_batch_; }

  // Replaces the token for a holder who never got or never committed it.
  absl::Status Reissue(int64_t epoch);
  // Counts a call with the right token as a sign of life. A higher epoch takes over.
  absl::Status Admit(int64_t epoch);
  void MarkUsed() { used_ = true; }

  // Makes the request's batch the last one. Returns true if it is new and must be run.
  absl::StatusOr<bool> Accept(const wire::PerformRequest& request);
  // Stops the last batch, and refuses new ones until a higher epoch takes over.
  void Fence();

  void Age(absl::Duration elapsed);
  // Whether its holder has missed a renewal.
  bool lapsed() const { return used_ && silence_ >= timers_.renewal_timeout; }
  // Why the lease must end now. Empty while it need not.
  absl::string_view ExpiryCause() const;

 private:
  absl::Status CheckEpoch(int64_t epoch) const;

  LeaseTimers timers_;
  wire::SessionKey session_;
  std::string token_;
  int64_t epoch_;
  bool fenced_ = false;
  bool used_ = false;
  absl::Duration age_;
  absl::Duration silence_;
  std::shared_ptr<Batch> last_batch_;
};

}  // namespace steadyhand::executor
