#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace grpc {
class CallbackGenericService;
class Server;
class Service;
}  // namespace grpc

namespace steadyhand::rpc {

// Whether only this machine can reach HOST:PORT.
bool IsLoopback(absl::string_view address);

// One listening port, with health and reflection.
class Server {
 public:
  struct Options {
    // HOST:PORT. Port 0 picks a free one.
    std::string address;
    // Whether callers use it, as opposed to our own services.
    bool is_public = false;
    // Permits an address that is not loopback without TLS, or without authentication.
    bool allow_insecure = false;
    // Holds tls.crt and tls.key, which are read again when they change. Empty: plaintext. A port
    // that is not public also needs ca.crt there, and admits only planners.
    std::filesystem::path tls_dir;
    // Whether the services of this public port ask for an API key.
    bool checks_keys = false;
    // Each open call of a public port takes a thread. Beyond this many, gRPC refuses it.
    int max_threads = 1024;
    // HOST:PORT for probes, with nothing but health, in plaintext. There the service "" follows
    // `SetServing`, and "liveness" serves while this object lives. Empty: none.
    std::string health_address;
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
  Server();

  absl::Status StartProbes(const std::string& address);

  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::CallbackGenericService> no_service_;
  std::unique_ptr<grpc::Server> probes_;
  int port_ = 0;
};

}  // namespace steadyhand::rpc
