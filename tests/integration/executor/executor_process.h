#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "services/lib/process/child.h"
#include "services/lib/rpc/client.h"
#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/executor.grpc.pb.h"

namespace steadyhand::testing {

// A running steadyhand-executor, and the calls that a planner makes to it.
class ExecutorProcess {
 public:
  // Returns when it has made its first desktop.
  explicit ExecutorProcess(const std::vector<std::string>& flags,
                           const std::string& listen = "127.0.0.1:0");
  ~ExecutorProcess();

  const std::string& address() const { return address_; }
  process::Child& child() { return *child_; }
  // The ids of the processes below it that run `program`.
  std::vector<pid_t> Descendants(const std::string& program) const;

  wire::ExecutorStatus Status();
  bool Becomes(v1::ExecutorState state);

  absl::StatusOr<wire::Lease> Acquire(const std::string& session);
  absl::Status Renew(const wire::Lease& lease);
  absl::StatusOr<wire::BatchReport> Perform(const wire::PerformRequest& request,
                                            const std::stop_token& hang_up = {});
  absl::StatusOr<wire::BatchReport> Fence(const wire::Lease& lease);
  void Release(const std::string& session);

 private:
  std::optional<process::Child> child_;
  std::string address_;
  std::unique_ptr<wire::Executor::Stub> stub_;
};

// Chains the batches of one lease.
class Batches {
 public:
  explicit Batches(wire::Lease lease) : lease_(std::move(lease)) {}

  const wire::Lease& lease() const { return lease_; }
  // `actions` are in protobuf's text format, such as "screenshot {}".
  wire::PerformRequest Next(const std::vector<std::string>& actions);

 private:
  wire::Lease lease_;
  int count_ = 0;
};

}  // namespace steadyhand::testing
