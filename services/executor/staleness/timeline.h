#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "services/executor/desktop/desktop.h"
#include "services/executor/staleness/snapshot.h"

namespace steadyhand::executor {

// What a change of the screen is put down to.
enum class Cause : uint8_t {
  kUnknown,
  // An action of the session was running, or had just run.
  kAction,
  // The session had just moved the pointer, which may bring up a hover style or a tooltip.
  kHover,
};

// The screenshots that have been handed out, and how the screen has changed since. It has no clock
// and no desktop, and its size is bounded.
class Timeline {
 public:
  static constexpr size_t kMaxFrames = 300;
  static constexpr size_t kMaxFrameBytes = size_t{64} << 20;

  struct Frame {
    std::string sha256;
    absl::Time time;
    Snapshot pixels;
    WindowStack windows;
  };

  // What changed between two looks at the screen.
  struct Step {
    absl::Time from;
    absl::Time to;
    Cause cause = Cause::kUnknown;
    Squares changed;
    WindowStack windows_before;
    WindowStack windows_after;
  };

  // Adds a look. `now` is later than that of the one before. No screen: no pixel has changed.
  // `drawn_rows` is as for `Snapshot::Update`.
  void See(std::optional<image::BitmapView> screen, const WindowStack& windows, Cause cause,
           absl::Time now, const std::vector<bool>& drawn_rows = {});
  // Keeps the last look under the digest of its screenshot, and forgets the oldest frames.
  void Keep(absl::string_view sha256);

  // Null if it is unknown or forgotten.
  const Frame* Find(absl::string_view sha256) const;
  bool has_frames() const { return !frames_.empty(); }
  // Oldest first.
  const std::deque<Step>& steps() const { return steps_; }
  const Frame& last_look() const { return last_look_; }
  // The screen after the last change that has a known cause.
  const Snapshot& as_the_session_left_it() const { return as_the_session_left_it_; }

 private:
  Frame last_look_;
  Snapshot as_the_session_left_it_;
  // Newest first.
  std::deque<Frame> frames_;
  std::deque<Step> steps_;
};

}  // namespace steadyhand::executor
