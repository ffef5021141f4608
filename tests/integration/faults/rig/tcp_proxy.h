#pragma once

#include <functional>
#include <thread>

#include "services/lib/base/unique_fd.h"
#include "tests/integration/faults/rig/program.h"

namespace steadyhand::testing {

// Listens on a loopback port, or throws.
UniqueFd ListenOn(int port);

// Passes connections on to another loopback port, as far as `link` allows.
class TcpProxy {
 public:
  TcpProxy(int target_port, std::function<Link()> link);

  int port() const { return port_; }

 private:
  void Accept(const std::stop_token& stop) const;
  void Pump(const UniqueFd& client, const std::stop_token& stop) const;

  const int target_port_;
  const std::function<Link()> link_;
  const int port_;
  const UniqueFd listener_;
  std::jthread acceptor_;
};

}  // namespace steadyhand::testing
