#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/lib/rpc/credentials.h"
#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/executor.pb.h"

namespace steadyhand::planner {

// The connection to one executor, whose proto describes each call. Each is tried once.
// Thread-safe.
class ExecutorLink {
 public:
  explicit ExecutorLink(std::string address, const rpc::Credentials& credentials = {});
  ~ExecutorLink();

  const std::string& address() const { return address_; }

  absl::StatusOr<wire::AcquireResponse> Acquire(const wire::AcquireRequest& request);
  absl::Status Renew(const wire::Lease& lease, const std::stop_token& stop);
  // Does not wait for the answer, so that one dead executor delays no other's renewal.
  void RenewInBackground(const wire::Lease& lease);
  absl::StatusOr<wire::BatchReport> Perform(const wire::PerformRequest& request,
                                            absl::Duration timeout, const std::stop_token& stop);
  absl::StatusOr<wire::BatchReport> Fence(const wire::Lease& lease, const std::stop_token& stop);
  absl::Status Release(const wire::SessionKey& session, const std::string& token = "");
  // Returns once the stream ends, for whatever reason.
  void WatchScreen(const wire::SessionKey& session, const std::stop_token& stop,
                   const std::function<void(v1::LiveFrame&)>& on_frame);

  // Call these two from one thread at a time.
  // Starts a status watch unless one runs. `on_status` is called on one of gRPC's threads, and
  // last with UNREACHABLE.
  void KeepWatching(const std::function<void(const wire::ExecutorStatus&)>& on_status);
  // Waits for that last call.
  void StopWatching();

 private:
  struct Connection;
  const std::string address_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace steadyhand::planner
