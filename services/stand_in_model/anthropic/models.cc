#include "services/stand_in_model/anthropic/models.h"

#include <string>

#include <absl/strings/str_replace.h>

namespace steadyhand::stand_in::anthropic {
namespace {

constexpr int kNewest = kAdaptiveThinking | kChecksPrefix | kToolsets | kSystemRole;
constexpr int kFrom47 = kAdaptiveThinking | kForcedTool | kComputer20251124;
constexpr int kBudgeted = kBudgetedThinking | kNoThinking | kForcedTool;

constexpr Model kModels[] = {
    {"claude-opus-5-6", 56, kNewest, 512, "medium"},
    {"claude-sonnet-5-6", 56, kNewest, 512, "medium"},
    {"claude-fable-5-2", 52, kNewest},
    {"claude-opus-5-5", 55, kNewest, 512, "medium"},
    {"claude-sonnet-5-5", 55, kNewest | kThinkingBetweenTools | kThinksAtTopEfforts},
    {"claude-haiku-5-5", 55, kNewest | kNoThinking | kThinksAtTopEfforts | kForcedTool, 512,
     "medium"},
    {"claude-fable-5-1", 51, kNewest | kComputer20251124},
    {"claude-fable-5", 50, kFrom47 | kToolsets | kSystemRole},
    {"claude-opus-5", 50, kFrom47 | kToolsets | kSystemRole | kNoThinking | kThinksAtTopEfforts},
    {"claude-sonnet-5", 50, kFrom47 | kToolsets | kNoThinking, 1024},
    {"claude-opus-4-8", 48, kFrom47 | kToolsets | kSystemRole | kNoThinking, 1024},
    {"claude-opus-4-7", 47, kFrom47 | kNoThinking, 2048},
    {"claude-opus-4-6", 46, kBudgeted | kAdaptiveThinking | kComputer20251124, 4096},
    {"claude-sonnet-4-6", 46, kBudgeted | kAdaptiveThinking | kComputer20251124, 1024},
    {"claude-opus-4-5", 45, kBudgeted | kComputer20251124, 4096},
    {"claude-haiku-4-5", 45, kBudgeted | kComputer20250124, 4096, "", 200'000, 64'000},
};

}  // namespace

const Model* FindModel(absl::string_view id) {
  const std::string usual_id =
      absl::StrReplaceAll(id, {{"-mythos-", "-fable-"}, {"haiku-4-5-20251001", "haiku-4-5"}});
  for (const Model& model : kModels) {
    if (model.id == usual_id) return &model;
  }
  return nullptr;
}

}  // namespace steadyhand::stand_in::anthropic
