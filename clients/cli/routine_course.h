#pragma once

#include <string>
#include <vector>

#include "steadyhand/v1/event.pb.h"

namespace steadyhand::cli {

// Follows a routine's part of a session for its transcript, which has one line for each input.
class RoutineCourse {
 public:
  // Takes every event, in order. Returns the lines that it adds, which go before its others.
  std::string Add(const v1::Event& event);

  // Whether the newest batch only waits for a step's screen. What comes of that is told here.
  bool awaits_screen() const { return awaits_screen_; }

 private:
  struct Step {
    int goal = 0;
    bool ends_goal = false;
  };

  std::string BeginStep(int number);

  std::vector<std::string> tasks_;
  std::vector<Step> steps_;
  Step current_;
  bool awaits_screen_ = false;
};

}  // namespace steadyhand::cli
