#include "tests/integration/faults/rig/tcp_proxy.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <future>
#include <list>

#include "services/lib/base/files.h"
#include "services/lib/base/wait.h"
#include "services/lib/process/port.h"
#include "tests/support/checks.h"

namespace steadyhand::testing {
namespace {

constexpr int kLookIntervalMs = 50;

}  // namespace

UniqueFd ListenOn(int port) {
  UniqueFd listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address = process::LoopbackAddress(port);
  if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    Must(absl::ErrnoToStatus(errno, "cannot listen"));
  }
  return listener;
}

TcpProxy::TcpProxy(int target_port, std::function<Link()> link)
    : target_port_(target_port),
      link_(std::move(link)),
      port_(Must(process::FreePort())),
      listener_(ListenOn(port_)),
      acceptor_([this](const std::stop_token& stop) { Accept(stop); }) {}

void TcpProxy::Accept(const std::stop_token& stop) const {
  std::list<std::future<void>> pumps;
  while (!stop.stop_requested()) {
    if (!process::AwaitReadable(listener_.get(), absl::Milliseconds(kLookIntervalMs))) continue;
    const int client = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC);
    pumps.remove_if([](const std::future<void>& pump) {
      return pump.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    pumps.push_back(
        std::async(std::launch::async, [this, client, stop] { Pump(UniqueFd(client), stop); }));
  }
}

void TcpProxy::Pump(const UniqueFd& client, const std::stop_token& stop) const {
  const UniqueFd server(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address = process::LoopbackAddress(target_port_);
  if (connect(server.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return;
  std::array<pollfd, 2> ends = {{{client.get(), POLLIN}, {server.get(), POLLIN}}};
  const int on = 1;
  for (const pollfd& end : ends) setsockopt(end.fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  std::array<char, 1 << 16> buffer;
  while (!stop.stop_requested() && link_() != Link::kRefusing) {
    if (poll(ends.data(), ends.size(), kLookIntervalMs) <= 0) continue;
    if (link_() != Link::kUp) {
      Pause(absl::Milliseconds(kLookIntervalMs), stop);
      continue;
    }
    for (int from = 0; from < 2; ++from) {
      if (ends[from].revents == 0) continue;
      const ssize_t size = read(ends[from].fd, buffer.data(), buffer.size());
      if (size <= 0 ||
          !WriteAll(ends[1 - from].fd, {buffer.data(), static_cast<size_t>(size)}).ok())
        return;
    }
  }
}

}  // namespace steadyhand::testing
