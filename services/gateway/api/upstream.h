#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>

#include "services/gateway/api/methods.h"

namespace grpc {
class Channel;
}

namespace steadyhand::gateway {

// The planners and the recorders.
struct Upstreams {
  // With a `tls_dir`, each needs a certificate for its host from an authority in ca.crt there.
  static absl::StatusOr<Upstreams> Dial(const std::string& planner, const std::string& recorder,
                                        const std::filesystem::path& tls_dir);

  std::shared_ptr<grpc::Channel> planner;
  std::shared_ptr<grpc::Channel> recorder;
};

// gRPC reads a connection only during a call, and otherwise every 5 s. So an idle gateway would
// learn that a service has restarted by failing a call on the old connection. This thread reads it
// always.
std::jthread Attend(std::shared_ptr<grpc::Channel> channel);

// For whom a call is made.
struct Caller {
  // Each is passed on unless it is empty.
  std::string key;
  std::string traceparent;
  // Asked four times a second while the call waits. An error cancels the call, and is its result.
  std::function<absl::Status()> check;
};

// One call of any method. Its destructor cancels it. Not thread-safe, but for `Cancel`.
class UpstreamCall {
 public:
  static absl::StatusOr<std::unique_ptr<UpstreamCall>> Start(const Upstreams& upstreams,
                                                             const Method& method, Caller caller);
  virtual ~UpstreamCall() = default;

  // These return false once the call is over, and `Finish` then says how it ended.
  virtual bool Write(const google::protobuf::Message& request) = 0;
  virtual bool Read(google::protobuf::Message& response) = 0;
  virtual void EndRequests() = 0;
  virtual absl::Status Finish() = 0;
  virtual void Cancel() = 0;

  // Ends the requests, reads the only response, and finishes.
  absl::Status AwaitAnswer(google::protobuf::Message& response);
};

// Makes a unary call.
absl::Status CallUpstream(const Upstreams& upstreams, const Method& method, const Caller& caller,
                          const google::protobuf::Message& request,
                          google::protobuf::Message& response);

}  // namespace steadyhand::gateway
