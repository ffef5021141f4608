#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <utility>

#include <absl/functional/function_ref.h>

#include "clients/cli/options.h"
#include "services/lib/base/status.h"
#include "services/lib/rpc/client.h"
#include "services/lib/rpc/paced_channel.h"
#include "steadyhand/v1/planner.grpc.pb.h"
#include "steadyhand/v1/recorder.grpc.pb.h"

namespace steadyhand::cli {

// A call that lasted longer than any failed try can was connected, even if nothing came.
inline constexpr absl::Duration kLongestFailedTry = absl::Seconds(20);
static_assert(kLongestFailedTry > rpc::kCallTimeout);

// The most items that a page of a list can have.
inline constexpr int kLargestPage = 1000;

struct Patience {
  // How long to go on trying while the service is away. The default outlasts a restart.
  absl::Duration time = absl::Seconds(5);
  // Ends the trying, but not a try.
  std::stop_token stop;
};

// Calls `attempt` until it succeeds, fails for good, or patience runs out. `peer` names the
// service.
absl::Status Retry(absl::string_view peer, const Patience& patience,
                   absl::FunctionRef<absl::Status()> attempt);

// One of the public services. Calls are retried, so one that changes state needs a request id.
template <typename Service>
class Connection {
 public:
  using Stub = typename Service::Stub;

  explicit Connection(const Target& target)
      : peer_(std::string(Service::service_full_name()) + " at " + target.address),
        stub_(Service::NewStub(rpc::DialPaced(target.address, target.credentials))) {}

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request, const Patience& patience = {}) const {
    absl::StatusOr<Response> response;
    RETURN_IF_ERROR(Retry(peer_, patience, [&] {
      response = rpc::Call(*stub_, method, request);
      return response.status();
    }));
    return response;
  }

  Stub& stub() const { return *stub_; }
  const std::string& peer() const { return peer_; }

 private:
  std::string peer_;
  std::unique_ptr<Stub> stub_;
};

using Planner = Connection<v1::Planner>;
using Recorder = Connection<v1::Recorder>;

}  // namespace steadyhand::cli
