#include "services/executor/cdp/websocket.h"

#include <poll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <wslay/wslay.h>

#include <array>
#include <cerrno>
#include <thread>
#include <utility>

#include <absl/strings/match.h>

#include "services/executor/cdp/connection.h"
#include "services/executor/cdp/upgrade.h"
#include "services/lib/base/status.h"

namespace steadyhand::cdp {
namespace {

constexpr size_t kMostUnsentFrames = 10'000;

// Passes messages between a WebSocket and a socket that then behaves as a browser's pipe. Neither
// side is read while what it last said has not been taken.
class Relay {
 public:
  Relay(Curl curl, UniqueFd pipe) : curl_(std::move(curl)), pipe_(std::move(pipe)) {}

  // Returns when either side has closed.
  void Run() {
    const wslay_event_callbacks callbacks = {.recv_callback = ReceiveBytes,
                                             .send_callback = SendBytes,
                                             .genmask_callback = MakeMask,
                                             .on_msg_recv_callback = TakeMessage};
    wslay_event_context_ptr frames = nullptr;
    if (wslay_event_context_client_init(&frames, &callbacks, this) != 0) return;
    // Up to here, an answer that is too long fails only its own call.
    wslay_event_config_set_max_recv_msg_length(frames, 2 * Connection::kMaxMessageBytes);
    while (Turn(frames)) {
    }
    wslay_event_context_free(frames);
  }

 private:
  static ssize_t Moved(wslay_event_context_ptr frames, CURLcode code, size_t count) {
    if (code == CURLE_OK && count > 0) return static_cast<ssize_t>(count);
    wslay_event_set_error(frames,
                          code == CURLE_AGAIN ? WSLAY_ERR_WOULDBLOCK : WSLAY_ERR_CALLBACK_FAILURE);
    return -1;
  }

  static ssize_t ReceiveBytes(wslay_event_context_ptr frames, uint8_t* to, size_t size, int,
                              void* self) {
    Relay& relay = *static_cast<Relay*>(self);
    // Each ping is owed an answer, also to a peer that takes none.
    if (wslay_event_get_queued_msg_count(frames) > kMostUnsentFrames)
      return Moved(frames, CURLE_RECV_ERROR, 0);
    size_t count = 0;
    const CURLcode code =
        relay.arrived_.empty() ? curl_easy_recv(relay.curl_.get(), to, size, &count) : CURLE_AGAIN;
    return Moved(frames, code, count);
  }

  static ssize_t SendBytes(wslay_event_context_ptr frames, const uint8_t* from, size_t size, int,
                           void* self) {
    size_t count = 0;
    const CURLcode code =
        curl_easy_send(static_cast<Relay*>(self)->curl_.get(), from, size, &count);
    return Moved(frames, code, count);
  }

  static int MakeMask(wslay_event_context_ptr, uint8_t* to, size_t size, void*) {
    return getrandom(to, size, 0) == static_cast<ssize_t>(size) ? 0 : -1;
  }

  static void TakeMessage(wslay_event_context_ptr, const wslay_event_on_msg_recv_arg* message,
                          void* self) {
    if (message->opcode != WSLAY_TEXT_FRAME) return;
    std::string& arrived = static_cast<Relay*>(self)->arrived_;
    arrived.append(reinterpret_cast<const char*>(message->msg), message->msg_length) += '\0';
  }

  bool Turn(wslay_event_context_ptr frames) {
    // Until curl has no more, since what TLS has already decrypted wakes no poll.
    bool drained = false;
    if (arrived_.empty()) {
      if (wslay_event_recv(frames) != 0 || wslay_event_want_read(frames) == 0) return false;
      drained = arrived_.empty();
    }
    if (!PassArrived()) return false;
    if (wslay_event_want_write(frames) == 0 && !QueueCommands(frames)) return false;
    if (wslay_event_send(frames) != 0) return false;
    if (!drained && arrived_.empty()) return true;
    const bool has_unsent = wslay_event_want_write(frames) != 0;
    const auto events = [](bool in, bool out) {
      return static_cast<short>((in ? POLLIN : 0) | (out ? POLLOUT : 0));
    };
    std::array<pollfd, 2> ready = {{{SocketOf(curl_), events(drained, has_unsent)},
                                    {pipe_.get(), events(!has_unsent, !drained)}}};
    poll(ready.data(), ready.size(), /*timeout=*/1000);
    return (ready[1].revents & POLLHUP) == 0 && (ready[0].revents & (POLLERR | POLLHUP)) == 0;
  }

  bool PassArrived() {
    if (arrived_.empty()) return true;
    const ssize_t count = send(pipe_.get(), arrived_.data() + passed_, arrived_.size() - passed_,
                               MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0) return errno == EAGAIN || errno == EINTR;
    passed_ += count;
    if (passed_ == arrived_.size()) {
      arrived_.clear();
      passed_ = 0;
    }
    return true;
  }

  bool QueueCommands(wslay_event_context_ptr frames) {
    std::array<char, 64 << 10> buffer;
    const ssize_t count = recv(pipe_.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count <= 0) return count < 0 && (errno == EAGAIN || errno == EINTR);
    commands_.append(buffer.data(), count);
    for (size_t end = commands_.find('\0'); end != std::string::npos; end = commands_.find('\0')) {
      const wslay_event_msg command = {WSLAY_TEXT_FRAME,
                                       reinterpret_cast<const uint8_t*>(commands_.data()), end};
      if (wslay_event_queue_msg(frames, &command) != 0) return false;
      commands_.erase(0, end + 1);
    }
    return true;
  }

  Curl curl_;
  UniqueFd pipe_;
  // From the browser, of which `passed_` bytes are in the pipe.
  std::string arrived_;
  size_t passed_ = 0;
  // The start of the next command.
  std::string commands_;
};

class WebSocketTransport : public Transport {
 public:
  WebSocketTransport(Curl curl, UniqueFd ours, UniqueFd theirs)
      : relay_([curl = std::move(curl), pipe = std::move(theirs)]() mutable {
          Relay(std::move(curl), std::move(pipe)).Run();
        }),
        pipe_(OverPipe(std::move(ours))) {}

  int incoming() const override { return pipe_->incoming(); }
  absl::Status Send(absl::string_view message) override { return pipe_->Send(message); }

 private:
  // First, so that the pipe's closing has told it to end when it is joined.
  std::jthread relay_;
  std::unique_ptr<Transport> pipe_;
};

}  // namespace

bool IsEndpoint(const std::string& url) {
  const auto has = [&](absl::string_view scheme) {
    return absl::StartsWith(url, scheme) && url.size() > scheme.size();
  };
  return (has("ws://") || has("wss://") || has("http://") || has("https://")) &&
         url.find_first_of(" \t\r\n") == std::string::npos;
}

absl::StatusOr<std::unique_ptr<Transport>> OverWebSocket(const std::string& endpoint,
                                                         const std::stop_token& stop) {
  ASSIGN_OR_RETURN(Curl curl, Upgrade(endpoint, stop));
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot open a socket for the browser");
  }
  return std::make_unique<WebSocketTransport>(std::move(curl), UniqueFd(ends[0]),
                                              UniqueFd(ends[1]));
}

}  // namespace steadyhand::cdp
