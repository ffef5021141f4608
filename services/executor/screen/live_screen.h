#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "services/executor/desktop/view.h"
#include "services/lib/base/latest.h"
#include "steadyhand/v1/planner.pb.h"

namespace steadyhand::executor {

// Opens another connection to a desktop, without touching its input. Any thread may call it.
using OpenView = std::function<absl::StatusOr<std::unique_ptr<DesktopView>>()>;

// Makes a frame whenever a screen changes. It has a thread and a connection of its own, so no
// action waits for it.
class LiveScreen {
 public:
  explicit LiveScreen(OpenView open);

  // They end with UNAVAILABLE if the display goes.
  Latest<v1::LiveFrame>& frames() { return frames_; }

 private:
  absl::Status Film(const OpenView& open, const std::stop_token& stop);

  Latest<v1::LiveFrame> frames_;
  std::jthread camera_;
};

}  // namespace steadyhand::executor
