#pragma once

#include <optional>
#include <stop_token>

#include "services/executor/x11/connection.h"
#include "services/executor/x11/damage.h"
#include "services/executor/x11/windows.h"

namespace steadyhand::executor::x11 {

// Keeps us from running ahead of the application that we type into. Two signs show that it has
// handled our keys: it answers a ping, and it draws. Terminals give only the second, password
// prompts only the first, and a browser answers before its page has seen the keys.
class Pacer {
 public:
  Pacer(Connection& connection, Windows& windows) : connection_(connection), windows_(windows) {}

  // Call before sending keys. `on_lent_keys`: whether their meaning will be taken back.
  absl::Status Expect(bool on_lent_keys);
  // Waits until those keys, if any, have been handled. False if the application is still busy
  // after `timeout` or a stop request.
  absl::StatusOr<bool> AwaitHandled(absl::Duration timeout, const std::stop_token& stop);
  // Stops watching, and forgets what was learnt about the application.
  void Reset();

 private:
  absl::Status AwaitEcho(absl::Duration timeout, bool until_quiet, const std::stop_token& stop);

  Connection& connection_;
  Windows& windows_;
  std::optional<Damage> echo_;
  bool on_lent_keys_ = false;
  bool echoes_ = true;
};

}  // namespace steadyhand::executor::x11
