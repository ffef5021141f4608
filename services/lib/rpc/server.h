#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace steadyhand::rpc {

// One listening port, with health and reflection.
class Server {
 public:
  struct Options {
    // HOST:PORT. Port 0 picks a free one.
    std::string address;
    // Whether callers use it, as opposed to our own services.
    bool is_public = false;
    // Permits an address that is not loopback although callers are not authenticated.
    bool allow_insecure = false;
  };

  // The services outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const Options& options,
                                                       const std::vector<grpc::Service*>& services);
  // Cancels the calls that outlast a short grace, and waits for their handlers.
  ~Server();

  int port() const { return port_; }
  // Sets what the health service says.
  void SetServing(bool serving);

 private:
  Server() = default;

  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
};

}  // namespace steadyhand::rpc
