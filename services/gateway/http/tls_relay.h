#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <thread>

#include <absl/status/statusor.h>

#include "services/gateway/http/certificate.h"
#include "services/gateway/http/quota.h"
#include "services/lib/base/unique_fd.h"

namespace steadyhand::gateway {

// Takes TLS connections and carries their bytes to and from a loopback port, whose server's
// timeouts thus apply. Debian 12's CivetWeb cannot load OpenSSL 3, and none takes a new tls.key.
class TlsRelay {
 public:
  static absl::StatusOr<std::unique_ptr<TlsRelay>> Listen(const std::string& address,
                                                          const std::filesystem::path& tls_dir,
                                                          int max_connections);

  // Starts to accept. From then on, this object must last as long as the process.
  void RelayTo(int inner_port);
  // Accepts no more, and ends each connection once it has nothing left to deliver.
  void Stop(absl::Duration timeout);

  int port() const;

 private:
  TlsRelay(const std::filesystem::path& tls_dir, int max_connections);

  void Accept(int inner_port);

  Certificate certificate_;
  Quota connections_;
  UniqueFd listener_;
  // Readable after `Stop`.
  const UniqueFd stopping_;
  std::jthread acceptor_;
};

}  // namespace steadyhand::gateway
