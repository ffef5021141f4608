#pragma once

#include <absl/strings/string_view.h>

namespace steadyhand::planner {

// What the rest of the planner must know about a wire format and the models behind it.
struct DialectTraits {
  // Another of its models can go on with a conversation. Elsewhere, that one would refuse the
  // reasoning that it cannot read.
  bool hands_conversations_on = false;
  // What the prompt cache serves counts toward no rate limit.
  bool cache_reads_are_unrated = false;
  // The provider adds its own description of the computer tool to the prompt.
  bool describes_the_computer = false;
  // The models know the shell and the editor as their provider's own tools.
  bool has_shell_and_editor = false;
  // A computer call's result holds a picture even when it is pruned.
  bool pads_computer_results = false;
  // Points are on a grid of 1,000 by 1,000, whatever the picture's size.
  bool points_on_a_grid = false;
  bool takes_betas = false;
};

// `dialect` is what `DialectName` gives.
DialectTraits TraitsOf(absl::string_view dialect);

}  // namespace steadyhand::planner
