// What arrives on a socket. The first byte picks the peer: Chromium, the desktop host, a VNC server
// as it greets or afterwards, or a caller of gRPC.

#include <sys/socket.h>

#include <array>
#include <thread>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/executor/cdp/connection.h"
#include "services/executor/vnc/inspector.h"
#include "services/executor/vnc/tunnel.h"
#include "services/lib/base/wait.h"
#include "services/lib/host_channel/channel.h"
#include "services/lib/process/port.h"
#include "services/lib/rpc/wire_shape.h"
#include "steadyhand/v1/action.pb.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

// The events that arrive during a command and after it.
std::string HeardFromBrowser(const std::vector<absl::string_view>& pieces) {
  // Each read from this kind of socket gives one piece.
  std::array<int, 2> ends{};
  Require(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0,
          "it has sockets");
  const UniqueFd browser(ends[1]);
  const std::jthread speaker([&] {
    for (const absl::string_view piece : pieces) {
      send(browser.get(), piece.data(), piece.size(), MSG_NOSIGNAL);
    }
    shutdown(browser.get(), SHUT_WR);
  });
  std::string heard;
  cdp::Connection connection(cdp::OverPipe(UniqueFd(ends[0])), [&](const cdp::Event& event) {
    absl::StrAppend(&heard, event.session, event.method, event.params.dump(), "\n");
  });
  const absl::StatusOr<Json> answer = connection.Call("", "Page.enable", {}, {});
  Require(absl::IsUnavailable(connection.Await([] { return false; }, {})), "the end is noticed");
  if (Accepted(answer)) RequireJson(answer->dump());
  return heard;
}

void CheckRequestShape(absl::string_view bytes) {
  const absl::Status shape = rpc::CheckWireShape(bytes, *v1::Preview::descriptor(), {.values = 4});
  v1::Preview preview;
  const google::protobuf::LogSilencer silencer;
  if (!Accepted(shape) || !preview.ParseFromString(std::string(bytes))) return;
  Require(preview.actions_size() <= 4, "no more is built than was counted");
}

void CheckHostChannel(absl::string_view bytes) {
  std::array<int, 2> ends{};
  Require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0, "it has sockets");
  SendAndEnd(UniqueFd(ends[1]), bytes);
  const host_channel::Channel channel{UniqueFd(ends[0])};
  v1::ActionResult message;
  absl::Status status;
  while (Accepted(status = channel.Receive(message, 256, SteadyNow() + absl::Seconds(20)))) {
    Require(message.output().size() <= 256, "a message keeps to its limit");
  }
  Require(!absl::IsDeadlineExceeded(status), "the end is noticed");
}

absl::Status InspectVncMessages(const std::vector<absl::string_view>& pieces) {
  executor::vnc::Inspector inspector(8, /*has_password=*/false);
  for (const absl::string_view piece : pieces) {
    if (absl::Status status = inspector.Inspect(piece); !Accepted(status)) return status;
  }
  return absl::OkStatus();
}

void CheckVncGreeting(absl::string_view bytes) {
  const UniqueFd listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address = process::LoopbackAddress(0);
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  Require(bind(listener.get(), generic, size) == 0 && listen(listener.get(), 1) == 0 &&
              getsockname(listener.get(), generic, &size) == 0,
          "a port is free");
  UniqueFd peer;
  const std::jthread server([&] {
    peer.Reset(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    // Closing then resets the connection, which frees its port at once.
    const linger at_once{.l_onoff = 1};
    setsockopt(peer.get(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    SendAndEnd(peer, bytes);
  });
  const auto tunnel =
      executor::vnc::Tunnel::Open({.address = absl::StrCat("127.0.0.1:", ntohs(address.sin_port))},
                                  SteadyNow() + absl::Seconds(20), {});
  Require(!absl::IsDeadlineExceeded(tunnel.status()), "the end is noticed");
  Require(!Accepted(tunnel) || absl::StartsWith(bytes, "RFB"), "only a VNC server is accepted");
}

}  // namespace

void FuzzWires(absl::string_view input) {
  const size_t peer = TakeChoice(input, 5);
  if (peer == 1) return CheckHostChannel(input);
  if (peer == 2) return CheckVncGreeting(input);
  if (peer == 4) return CheckRequestShape(input);
  if (peer == 3) {
    return Require(InspectVncMessages({input}) == InspectVncMessages(CutUp(input)),
                   "cuts change no verdict");
  }
  RequireSame(HeardFromBrowser({input}), HeardFromBrowser(CutUp(input)), "cuts change no event");
}

}  // namespace steadyhand::fuzz
