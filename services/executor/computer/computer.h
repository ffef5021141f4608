#pragma once

#include <memory>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "services/executor/desktop/window_names.h"
#include "services/lib/keys/keys.h"
#include "services/lib/session/wire.h"
#include "steadyhand/v1/action.pb.h"
#include "steadyhand/v1/pool.pb.h"
#include "steadyhand/v1/session.pb.h"

namespace steadyhand::executor {

class Desktop;

// How a session wants to see the screen.
struct ViewSettings {
  // Empty: the screen's own size.
  v1::Size image_size;
  v1::SettleSettings settle;
};

struct Performed {
  v1::ActionResult result;
  // The bytes that `result.frame` names.
  std::optional<wire::Blob> picture;
  // Those that `result.observation.grid.picture` names.
  std::optional<wire::Blob> grid_picture;
};

// Actions with points for all their targets, or else the result that says why not.
using Resolution = std::variant<std::vector<v1::Action>, Performed>;

// The screenshot on which an action was chosen.
struct Basis {
  std::string frame_sha256;
  bool approved = false;
};

// The state of the keyboard and the pointer.
struct Hands {
  std::set<keys::Keysym> held_keys;
  // Absent if the display is gone.
  std::optional<v1::Point> pointer;
};

// Carries out pointer, keyboard and screen actions on a `Desktop`. Not thread-safe.
class Computer {
 public:
  explicit Computer(std::unique_ptr<Desktop> desktop);
  // Lets go of held input.
  ~Computer();

  v1::Size screen_size() const;
  std::set<v1::Capability> capabilities() const;

  // UNAVAILABLE once the display is gone, which is for good.
  absl::Status CheckAlive();

  absl::StatusOr<WindowNames> FocusedWindowNames();

  // Performs any action from `Click` to `CursorPosition` whose targets are points, and those from
  // `ReadClipboard` to `Observe`. An invalid one is REFUSED before any input. Input and waits are
  // followed by the settled screen, FAILED ones too where that can be had. A stop request ends the
  // action within a second, with no key left down by it. Only reading the clipboard from a
  // stuck application goes on to its deadline.
  Performed Perform(const v1::Action& action, const ViewSettings& view,
                    const std::stop_token& stop);

  // Calls `start`, which starts the program. If that is DONE, waits for a new window as `launch`
  // says, and then for the screen to settle.
  Performed Launch(const v1::Launch& launch, absl::FunctionRef<v1::ActionResult()> start,
                   const ViewSettings& view, const std::stop_token& stop);

  // `png` holds its frame. Whether DONE or REFUSED, the result has the screen that was last judged.
  Performed Expect(const v1::Expect& expect, absl::string_view png, const ViewSettings& view,
                   const std::stop_token& stop);

  // Calls `perform`, which acts by other means than input. What that does to the screen is then
  // known as the session's own doing.
  v1::ActionResult PerformAside(absl::FunctionRef<v1::ActionResult()> perform);

  // Checks pointer and keyboard actions, and finds their cells and texts, without sending anything.
  // If a target's scene is out of date, the refusal has a fresh screenshot.
  Resolution Resolve(const std::vector<v1::Action>& actions, const ViewSettings& view,
                     const std::stop_token& stop);

  // A refusal with a fresh screenshot, if the screen has really changed where the pointer or
  // keyboard action would go.
  std::optional<Performed> RefuseIfStale(const v1::Action& action, const Basis& basis,
                                         const ViewSettings& view, const std::stop_token& stop);
  // Call several times a second between actions, for as long as it returns true.
  bool WatchScreen();

  Hands hands();

  // Releases the keys and buttons that actions have left down. Returns whether there were any.
  bool ReleaseHeldInput();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace steadyhand::executor
