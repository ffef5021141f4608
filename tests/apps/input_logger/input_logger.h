#pragma once

// input-logger: an X application that writes down the input it receives, one flushed line each:
//
//   ready                            once, when its window is drawn and has the focus
//   key-down KEYSYM MODIFIERS TEXT   key-down A shift "A"     key-down Return - "\n"
//   key-up KEYSYM                    key-up A
//   button-down N X Y MODIFIERS      button-down 1 640 400 ctrl+shift
//   button-up N X Y                  button-up 1 640 400
//   motion X Y                       motion 640 400
//
// X and Y are root coordinates. Buttons: 1 left, 2 middle, 3 right, 4 to 7 the wheel (up, down,
// left, right), 8 back, 9 forward. MODIFIERS is "-", or some of ctrl, alt, shift and super, in that
// order. TEXT is a JSON string, empty for keys that type nothing and under ctrl, alt or super.
//
// The window's top left corner shows the number of inputs so far, as black and white bars.

#include <cstdint>
#include <string>

#include <absl/status/status.h>

namespace steadyhand::testing {

struct InputLoggerOptions {
  // Appended to.
  std::string log;
  // WIDTHxHEIGHT+X+Y. Empty: the full screen.
  std::string geometry;
  uint32_t background = 0x3060A0;
  // Covers the background with pixels that do not compress.
  bool noise = false;
  // How long the application is busy with each key.
  int key_delay_ms = 0;
  // After its first answer to a ping, it is busy this long, and then fills its window with white.
  int content_delay_ms = 0;
  bool answers_pings = true;
  bool answers_like_qt = false;
  // As LibreOffice does, ignores a press with the time of the same key's release.
  bool drops_repeats = false;
};

// Runs on $DISPLAY until the window is closed or the display is lost.
absl::Status RunInputLogger(const InputLoggerOptions& options);

}  // namespace steadyhand::testing
