#include "services/planner/models/dialect_traits.h"

namespace steadyhand::planner {

DialectTraits TraitsOf(absl::string_view dialect) {
  if (dialect == "anthropic") {
    return {.hands_conversations_on = true,
            .cache_reads_are_unrated = true,
            .describes_the_computer = true,
            .has_shell_and_editor = true,
            .takes_betas = true};
  }
  if (dialect == "openai") return {.describes_the_computer = true, .pads_computer_results = true};
  if (dialect == "gemini") return {.describes_the_computer = true, .points_on_a_grid = true};
  return {.hands_conversations_on = true};
}

}  // namespace steadyhand::planner
