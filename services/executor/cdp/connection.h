#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/executor/cdp/json.h"
#include "services/executor/cdp/transport.h"

namespace steadyhand::cdp {

// The session of the browser itself, as opposed to that of a tab or a frame.
inline const std::string kBrowserSession;
inline constexpr absl::Duration kAnswerTimeout = absl::Seconds(20);

struct Event {
  std::string session;
  std::string method;
  const Json& params;
};

// When a wait is given up: with DEADLINE_EXCEEDED, with CANCELLED, or with the obstacle.
struct Patience {
  std::stop_token stop;
  absl::Duration timeout = kAnswerTimeout;
  std::function<absl::Status()> obstacle;
};

// Speaks the DevTools protocol. Events are handled on the thread that waits, so somebody should
// always be waiting. Everything is UNAVAILABLE once the browser is gone. Not thread-safe.
class Connection {
 public:
  // Longer messages are dropped, and so are those that would cost too much to parse.
  static constexpr size_t kMaxMessageBytes = size_t{64} << 20;

  // `on_event` may post, but must not wait.
  Connection(std::unique_ptr<Transport> transport, std::function<void(const Event&)> on_event);

  const absl::Status& status() const { return status_; }
  // Gives the browser up.
  void Close(absl::string_view cause);

  // Sends a command and ignores its answer.
  void Post(const std::string& session, const char* method, Json params = {});
  // ABORTED, in the browser's words, if it answers with an error.
  absl::StatusOr<Json> Call(const std::string& session, const char* method, Json params,
                            const Patience& patience);
  // Handles events until `done`.
  absl::Status Await(absl::FunctionRef<bool()> done, const Patience& patience);

 private:
  void Receive();
  void Dispatch(absl::string_view text);

  std::unique_ptr<Transport> transport_;
  std::function<void(const Event&)> on_event_;
  // Makes a wait notice a stop request at once.
  UniqueFd alarm_;
  absl::Status status_;
  // The start of the next message.
  std::string partial_;
  bool dropping_ = false;
  int last_id_ = 0;
  int awaited_id_ = 0;
  std::optional<absl::StatusOr<Json>> answer_;
};

}  // namespace steadyhand::cdp
