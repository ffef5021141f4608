#include "services/gateway/http/sockets.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <filesystem>

#include <absl/strings/numbers.h>

namespace steadyhand::gateway {
namespace {

struct Endpoint {
  std::array<char, INET6_ADDRSTRLEN> address{};
  int port = 0;
};

Endpoint EndpointOf(int socket, decltype(&getpeername) ask) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  Endpoint endpoint;
  if (ask(socket, reinterpret_cast<sockaddr*>(&storage), &size) != 0) return endpoint;
  const auto set = [&](const void* address, in_port_t port) {
    inet_ntop(storage.ss_family, address, endpoint.address.data(), endpoint.address.size());
    endpoint.port = ntohs(port);
  };
  if (storage.ss_family == AF_INET) {
    const auto* v4 = reinterpret_cast<const sockaddr_in*>(&storage);
    set(&v4->sin_addr, v4->sin_port);
  } else if (storage.ss_family == AF_INET6) {
    const auto* v6 = reinterpret_cast<const sockaddr_in6*>(&storage);
    set(&v6->sin6_addr, v6->sin6_port);
  }
  return endpoint;
}

}  // namespace

std::map<Peer, int> SocketsAt(int own_port) {
  std::map<Peer, int> sockets;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", error)) {
    int socket = -1;
    if (!absl::SimpleAtoi(entry.path().filename().string(), &socket)) continue;
    if (PortOf(socket) != own_port) continue;
    const Endpoint peer = EndpointOf(socket, getpeername);
    sockets[{peer.address.data(), peer.port}] = socket;
  }
  return sockets;
}

int PortOf(int socket) { return EndpointOf(socket, getsockname).port; }

void TuneForLongUse(int socket) {
  const auto set = [socket](int level, int option, int value) {
    setsockopt(socket, level, option, &value, sizeof value);
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 30);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, 60'000);
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(IPPROTO_TCP, TCP_NOTSENT_LOWAT, 16 << 10);
}

}  // namespace steadyhand::gateway
