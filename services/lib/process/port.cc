#include "services/lib/process/port.h"

#include <sys/socket.h>

#include <fstream>
#include <mutex>
#include <random>
#include <string>
#include <vector>

#include "services/lib/base/unique_fd.h"
#include "services/lib/process/name_lock.h"

namespace steadyhand::process {
namespace {

constexpr int kLowestPort = 10000;
constexpr int kHighestPort = 65535;
constexpr int kTries = 1000;

bool CanBind(int port) {
  const UniqueFd probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address = LoopbackAddress(port);
  return probe.valid() &&
         bind(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

absl::StatusOr<int> FreePort() {
  static std::mutex mutex;
  static std::vector<UniqueFd> given;
  const std::lock_guard lock(mutex);

  int first_ephemeral = 32768;
  int last_ephemeral = 60999;
  std::ifstream("/proc/sys/net/ipv4/ip_local_port_range") >> first_ephemeral >> last_ephemeral;
  std::random_device random;
  for (int tried = 0; tried < kTries; ++tried) {
    const int port = std::uniform_int_distribution(kLowestPort, kHighestPort)(random);
    // On some machines the kernel's range leaves nothing outside it.
    const bool picky = tried < kTries / 2;
    if (picky && port >= first_ephemeral && port <= last_ephemeral) continue;
    UniqueFd mark = LockName("steadyhand-port-" + std::to_string(port));
    if (!mark.valid() || !CanBind(port)) continue;
    given.push_back(std::move(mark));
    return port;
  }
  return absl::ResourceExhaustedError("cannot find a free TCP port on 127.0.0.1");
}

sockaddr_in LoopbackAddress(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace steadyhand::process
