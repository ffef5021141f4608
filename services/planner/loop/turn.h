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

// What a predict session knows of its caller's screen.
struct CallersScreen {
  void NoteGrid(const v1::ActionResult& result) {
    if (!result.observation().has_grid()) return;
    grid = result.observation().grid().size();
    grid_scene = result.observation().scene();
  }

  // The newest screenshot in its own pixels. Empty if only a scaled one was kept.
  v1::Frame native;
  // The newest grid, and the scene over which it was laid.
  v1::GridSize grid;
  std::string grid_scene;
};

// The calls that wait. Each queue is served from its front.
struct Turns {
  std::deque<PendingTurn> callers;
  std::deque<PendingTurn> people;
  std::deque<v1::TurnAnswered> rejected;
  // When the session last had work from a caller or a person, or last waited for one.
  absl::Time last_active;
  std::string last_instruction;
  CallersScreen screen;
};

}  // namespace steadyhand::planner
