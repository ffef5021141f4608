#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "services/executor/desktop/desktop.h"
#include "services/executor/vnc/mirror.h"
#include "services/lib/base/unique_fd.h"

namespace steadyhand::executor::vnc {

struct KeyEvent {
  keys::Keysym keysym = 0;
  // The key's place on a PC's keyboard, as QEMU numbers it. 0: it has none.
  uint16_t scancode = 0;
  Stroke stroke = Stroke::kDown;
};

// libgvnc on one socket, which keeps a mirror up to date until the socket closes. It runs on the
// one thread that the process has for GLib. Calls only queue a message there, in order, and any
// thread may make them.
class Client {
 public:
  Client(UniqueFd socket, std::optional<std::string> password, std::shared_ptr<Mirror> mirror);

  // They leave with no pause between them, so that the guest does not repeat a key.
  void SendKeys(std::vector<KeyEvent> events);
  void SendPointer(uint8_t buttons, Point point);
  void SendCutText(std::string latin1);
  // VNC has no ping, so this asks for a pixel. The mirror's `answered_probe` reaches the number
  // that is returned once the server has read all earlier messages and sent what was drawn.
  uint64_t Probe();
  // An idle QEMU looks at its screen only every three seconds. This makes it look at once.
  void Rouse();
  // Renews the standing request for what changes on the screen.
  void AskForChanges();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace steadyhand::executor::vnc
