#pragma once

#include <optional>
#include <set>
#include <stop_token>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "services/executor/desktop/desktop.h"
#include "services/executor/input/gesture.h"

namespace steadyhand::executor {

// Turns gestures into a desktop's events, and knows which keys and buttons are held down.
class Input {
 public:
  struct Pace {
    std::stop_token stop;
    // Gives the application a moment to react.
    absl::FunctionRef<absl::Status()> rest;
  };

  explicit Input(Desktop& desktop) : desktop_(desktop) {}

  // FAILED_PRECONDITION if held keys or buttons would alter the gesture's meaning.
  absl::Status Check(const gesture::Gesture& gesture) const;
  // An error says how far the gesture got; FAILED_PRECONDITION means that nothing was sent. Only
  // a `SetKeys` or `SetButton` that succeeds leaves anything down.
  absl::Status Send(const gesture::Gesture& gesture, const Pace& pace);
  // Returns whether anything was held.
  bool ReleaseAll();
  const gesture::Keys& held_keys() const { return held_keys_; }

 private:
  absl::Status Do(const gesture::Click& click, const Pace& pace);
  absl::Status Do(const gesture::Move& move, const Pace& pace);
  absl::Status Do(const gesture::SetButton& set, const Pace& pace);
  absl::Status Do(const gesture::Drag& drag, const Pace& pace);
  absl::Status Do(const gesture::Scroll& scroll, const Pace& pace);
  absl::Status Do(const gesture::Chord& chord, const Pace& pace);
  absl::Status Do(const gesture::SetKeys& set, const Pace& pace);
  absl::Status Do(const gesture::Text& text, const Pace& pace);
  static absl::Status Do(const gesture::Wait& wait, const Pace& pace);

  // Presses those of `keys` that are up, and returns them. After an error they are up again.
  absl::StatusOr<gesture::Keys> Press(const gesture::Keys& keys);
  absl::Status Release(const gesture::Keys& keys);
  absl::Status WhileHolding(const gesture::Keys& keys, absl::FunctionRef<absl::Status()> body);
  absl::Status Tap(Button button);
  absl::Status Tap(const gesture::Keys& chord);
  absl::Status Follow(const std::vector<Point>& path, const Pace& pace);
  // Calls `once` `count` times, at the application's pace.
  absl::Status Repeat(int count, absl::string_view noun, const Pace& pace,
                      absl::FunctionRef<absl::Status()> once);

  Desktop& desktop_;
  // In the order in which they went down.
  gesture::Keys held_keys_;
  std::set<Button> held_buttons_;
};

}  // namespace steadyhand::executor
