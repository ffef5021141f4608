#pragma once

#include <cstdint>

#include <absl/strings/string_view.h>

namespace steadyhand::stand_in::anthropic {

// What a model accepts, beyond what follows from its version.
enum Ability : uint16_t {
  kAdaptiveThinking = 1 << 0,
  kBudgetedThinking = 1 << 1,
  kThinkingBetweenTools = 1 << 2,
  kNoThinking = 1 << 3,
  // The two above are refused at an effort over "high".
  kThinksAtTopEfforts = 1 << 4,
  kForcedTool = 1 << 5,
  kChecksPrefix = 1 << 6,
  kToolsets = 1 << 7,
  kComputer20251124 = 1 << 8,
  kComputer20250124 = 1 << 9,
  kSystemRole = 1 << 10,
};

struct Model {
  absl::string_view id;
  // 46 for 4.6.
  int version = 0;
  int abilities = 0;
  int min_cached_tokens = 512;
  // Empty if the model takes no effort.
  absl::string_view default_effort = "high";
  int context_tokens = 1'000'000;
  int output_tokens = 128'000;

  bool Has(Ability ability) const { return (abilities & ability) != 0; }
};

// Null if there is no such model.
const Model* FindModel(absl::string_view id);

}  // namespace steadyhand::stand_in::anthropic
