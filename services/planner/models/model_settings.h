#pragma once

#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/config.pb.h"
#include "steadyhand/v1/session.pb.h"

// How a model is called for one goal.
namespace steadyhand::planner {

inline constexpr int kUsualThinkingBudget = 4096;

// The session's settings with the goal's, and after a failed verification with those for a retry.
v1::ModelSettings SettingsFor(const v1::SessionSpec& spec, const v1::Goal& goal, bool retrying);

bool Accepts(const wire::ModelInfo& model, v1::Thinking thinking);
bool Accepts(const wire::ModelInfo& model, v1::Effort effort, v1::Thinking thinking);
v1::Thinking UsualThinking(const wire::ModelInfo& model);

// The nearest settings that `model` accepts, for one that stands in for the session's own.
v1::ModelSettings FitTo(const wire::ModelInfo& model, v1::ModelSettings settings);

}  // namespace steadyhand::planner
