#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/executor/desktop/desktop.h"
#include "steadyhand/v1/action.pb.h"

// Actions that have been checked, in a desktop's own terms.
namespace steadyhand::executor::gesture {

using Keys = std::vector<keys::Keysym>;

struct Click {
  std::optional<Point> point;
  Button button = Button::kLeft;
  int count = 1;
  Keys modifiers;
};

struct Move {
  Point point;
};

struct SetButton {
  Button button;
  Stroke stroke;
};

struct Drag {
  std::vector<Point> path;
  Button button = Button::kLeft;
  Keys modifiers;
};

struct Scroll {
  std::optional<Point> point;
  int right = 0;
  int down = 0;
  Keys modifiers;
};

struct Chord {
  Keys keys;
  int repeat = 1;
  absl::Duration hold;
};

struct SetKeys {
  Keys keys;
  Stroke stroke;
};

struct Text {
  // Each line break is one line feed.
  std::u32string characters;
};

struct Wait {
  absl::Duration duration;
};

using Gesture = std::variant<Click, Move, SetButton, Drag, Scroll, Chord, SetKeys, Text, Wait>;

// Checks an action from `Click` to `Wait`, or a paste's chord. The error says what to send instead.
absl::StatusOr<Gesture> Parse(const v1::Action& action, image::Size screen);

}  // namespace steadyhand::executor::gesture
