#pragma once

#include <deque>
#include <string>

#include <absl/time/time.h>

#include "steadyhand/v1/event.pb.h"

namespace steadyhand::planner {

// A call of `Act`, `Predict` or `SendInput` that waits for its answer.
struct PendingTurn {
  v1::TurnRequested request;
  std::string actor;
  bool begun = false;
  // Its actions were chosen before the caller heard that a person has used the desktop.
  bool overtaken = false;
  // It was there before a person was done. Its pictures can be old and its caller long gone, so its
  // answer does not count as telling.
  bool interrupted = false;
  // The answer so far.
  v1::ActResponse acted;
  v1::PredictResponse predicted;
};

// The newest grid that somebody has laid over a caller's screenshot.
struct LaidGrid {
  void Note(const v1::ActionResult& result) {
    if (!result.observation().has_grid()) return;
    size = result.observation().grid().size();
    scene = result.observation().scene();
  }

  v1::GridSize size;
  std::string scene;
};

// The calls that wait. Each queue is served from its front.
struct Turns {
  std::deque<PendingTurn> callers;
  std::deque<PendingTurn> people;
  std::deque<v1::TurnAnswered> rejected;
  // When the session last had work from a caller or a person, or last waited for one.
  absl::Time last_active;
  std::string last_instruction;
  // In a predict session: the newest screenshot in its own pixels, or nothing if only a scaled one
  // was kept. The model's cells are those of its own grid, whatever the caller observes meanwhile.
  v1::Frame native_screen;
  LaidGrid models_grid;
  LaidGrid callers_grid;
};

}  // namespace steadyhand::planner
