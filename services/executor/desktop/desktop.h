#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/executor/desktop/view.h"
#include "services/executor/desktop/window_names.h"
#include "services/lib/image/bitmap.h"
#include "services/lib/keys/keys.h"

namespace steadyhand::executor {

// Numbered as in X11 and VNC. A notch of the wheel is a press and a release.
enum class Button : uint8_t {
  kLeft = 1,
  kMiddle,
  kRight,
  kWheelUp,
  kWheelDown,
  kWheelLeft,
  kWheelRight,
  kBack,
  kForward,
};

enum class Stroke : uint8_t { kDown, kUp };

struct Typed {
  // How many characters were sent, from the start of the text.
  size_t count = 0;
  // CANCELLED after a stop request.
  absl::Status status;
};

using WindowId = uint32_t;

// A top-level window with its frame, or a popup.
struct Window {
  WindowId id = 0;
  image::Rect bounds;
  bool is_tooltip = false;
  bool operator==(const Window&) const = default;
};

struct WindowStack {
  // The visible ones, from the top down.
  std::vector<Window> windows;
  // The one that gets the keys, or 0.
  WindowId focused = 0;
  bool operator==(const WindowStack&) const = default;
};

// An application's window, as it is described to a caller.
struct NamedWindow {
  WindowNames names;
  // With its frame.
  image::Rect bounds;
  bool focused = false;
};

inline constexpr size_t kMaxClipboardBytes = size_t{512} << 10;

// The screen and input devices of one desktop. Not thread-safe.
//
// For input, OK means that the display took it, not that an application reacted; after
// UNAVAILABLE it may or may not have been sent, and after any other error it was not.
class Desktop : public DesktopView {
 public:
  // True once the focused application has read the input sent so far, and at once if there is no
  // way to tell. False if `timeout` passes or a stop is requested first.
  virtual absl::StatusOr<bool> AwaitApplication(absl::Duration timeout,
                                                const std::stop_token& stop) = 0;
  // If not, the calls about windows find none.
  virtual bool knows_windows() const = 0;
  // The applications' visible top-level windows, without splash screens.
  virtual absl::StatusOr<std::vector<WindowId>> Windows() = 0;
  // Empty if there is no way to tell.
  virtual absl::StatusOr<WindowStack> Stack() = 0;
  // Of the top-level window that gets the keys.
  virtual absl::StatusOr<WindowNames> FocusedWindowNames() = 0;
  // The applications' visible windows, from the top down.
  virtual absl::StatusOr<std::vector<NamedWindow>> NamedWindows() {
    return std::vector<NamedWindow>();
  }

  // If not, the calls about the clipboard are never made.
  virtual bool has_clipboard() const { return true; }
  // UTF-8, and empty if it holds no text. RESOURCE_EXHAUSTED beyond `kMaxClipboardBytes`.
  virtual absl::StatusOr<std::string> ReadClipboard() = 0;
  // `text` is UTF-8 of at most `kMaxClipboardBytes`. Keys that are sent afterwards can paste it.
  virtual absl::Status WriteClipboard(std::string_view text) = 0;

  virtual absl::Status Move(Point point) = 0;
  virtual absl::Status SetButton(Button button, Stroke stroke) = 0;

  // Presses or releases the key that means `key`, whatever the layout. If that needs Shift, as
  // "plus" does on a US keyboard, Shift is added.
  virtual absl::Status SetKey(keys::Keysym key, Stroke stroke) = 0;
  // Presses and releases it in one message. The display repeats a key that stays down, as it would
  // if this process stalled between two messages.
  virtual absl::Status TapKey(keys::Keysym key) = 0;
  // Types characters that each have a `keys::KeysymForCharacter`, while no key is down, at the
  // application's pace. Leaves the layout and the locks as they were.
  virtual Typed Type(std::u32string_view text, const std::stop_token& stop) = 0;
  // Ends an action: undoes what was changed to press keys that the layout lacks.
  virtual absl::Status RestoreKeyboard() = 0;
};

}  // namespace steadyhand::executor
