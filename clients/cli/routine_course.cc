#include "clients/cli/routine_course.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "clients/cli/terminal.h"

namespace steadyhand::cli {

std::string RoutineCourse::Add(const v1::Event& event) {
  constexpr size_t kLongestText = 1000;
  for (const v1::RoutineStep& step : event.session_created().routine_steps()) {
    steps_.push_back({.goal = step.goal(), .ends_goal = !step.has_action()});
  }
  for (const v1::Goal& goal : event.session_created().spec().goals()) {
    tasks_.push_back(OneLine(goal.task(), kLongestText));
  }
  if (event.has_batch_proposed()) {
    awaits_screen_ = event.batch_proposed().errand() == v1::ERRAND_EXPECT;
    return BeginStep(event.batch_proposed().routine_step());
  }
  if (event.has_routine_stopped()) {
    return absl::StrCat(
        "\nThe routine stopped at step ", event.routine_stopped().step(), " of ", steps_.size(),
        ", and the model takes over\n",
        BehindMargin("  ! ", OneLine(event.routine_stopped().doubt(), kLongestText)));
  }
  // Before an input, a wait in vain is told as the doubt.
  if (!awaits_screen_ || !current_.ends_goal) return "";
  for (const v1::ActionResult& result : event.batch_finished().results()) {
    if (result.outcome() != v1::OUTCOME_REFUSED) continue;
    return absl::StrCat("  The last input's effect did not show as recorded: ",
                        OneLine(result.message(), kLongestText), "\n");
  }
  return "";
}

std::string RoutineCourse::BeginStep(int number) {
  if (number < 1 || number > std::ssize(steps_)) return "";
  const Step before = std::exchange(current_, steps_[number - 1]);
  const int goal = current_.goal;
  if (goal == before.goal) return "";
  if (tasks_.size() < 2 || goal < 1 || goal > std::ssize(tasks_))
    return "\nReplaying the routine\n";
  return absl::StrCat("\nReplaying goal ", goal, " of ", tasks_.size(), ": ", tasks_[goal - 1],
                      "\n");
}

}  // namespace steadyhand::cli
