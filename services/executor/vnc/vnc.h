#pragma once

#include <functional>
#include <memory>
#include <set>
#include <stop_token>

#include <absl/status/statusor.h>

#include "services/executor/desktop/desktop.h"
#include "services/executor/vnc/options.h"

namespace steadyhand::executor {

// A desktop behind a VNC server. It departs from `Desktop` in two ways. Input is OK once it is on
// its way, and the next `Refresh`, `AwaitApplication` or `RestoreKeyboard` confirms it. And a lost
// connection makes calls UNAVAILABLE only until `Reconnect` succeeds.
class VncDesktop : public Desktop {
 public:
  // Makes a new connection in place of one that has ended, trying for `patience`, and releases the
  // keys and buttons that were down. Nothing is ever sent again.
  virtual absl::Status Reconnect(absl::Duration patience, const std::stop_token& stop) = 0;
  // False once the connection is known to have ended.
  virtual bool connected() const = 0;
  virtual bool holds_input() const = 0;
  // How many messages of input this connection has sent, and how many are known to have arrived.
  virtual uint64_t inputs_sent() const = 0;
  virtual uint64_t inputs_confirmed() const = 0;
  // The error that `SetButton` would give for the button itself.
  virtual absl::Status CheckButton(Button button) const = 0;

  // Opens views that share this desktop's connection, send no input, and fail once the desktop is
  // destroyed. Any thread may call the function.
  virtual std::function<absl::StatusOr<std::unique_ptr<DesktopView>>()> view_opener() const = 0;
};

// The keysyms that a server has been made to add to its keyboard, where they stay until it
// restarts.
using AddedKeys = std::shared_ptr<std::set<keys::Keysym>>;

// INVALID_ARGUMENT if the address or one of the files is of no use.
absl::Status CheckVncOptions(const VncOptions& options);

// Connects, waits until pixels cover the screen, and puts the pointer in its middle. Keeps trying
// for `patience` while the server is UNAVAILABLE. PERMISSION_DENIED if either side refuses the
// other's credentials. The process must ignore SIGPIPE.
absl::StatusOr<std::unique_ptr<VncDesktop>> ConnectToVnc(const VncOptions& options,
                                                         AddedKeys added_keys,
                                                         absl::Duration patience,
                                                         const std::stop_token& stop);

}  // namespace steadyhand::executor
