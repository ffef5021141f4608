#include "services/planner/models/model_settings.h"

#include <algorithm>

namespace steadyhand::planner {
namespace {

void ChangeThinking(v1::ModelSettings& settings, v1::Thinking thinking) {
  if (thinking == v1::THINKING_UNSPECIFIED || thinking == settings.thinking()) return;
  settings.set_thinking(thinking);
  settings.set_thinking_budget_tokens(thinking == v1::THINKING_ENABLED ? kUsualThinkingBudget : 0);
}

}  // namespace

v1::ModelSettings SettingsFor(const v1::SessionSpec& spec, const v1::Goal& goal, bool retrying) {
  v1::ModelSettings settings = spec.model();
  if (goal.effort() != v1::EFFORT_UNSPECIFIED) settings.set_effort(goal.effort());
  ChangeThinking(settings, goal.thinking());
  if (!retrying) return settings;
  settings.set_effort(std::max(settings.effort(), spec.verification().retry_effort()));
  ChangeThinking(settings, spec.verification().retry_thinking());
  return settings;
}

bool Accepts(const wire::ModelInfo& model, v1::Thinking thinking) {
  return std::ranges::count(model.thinking(), thinking) > 0;
}

bool Accepts(const wire::ModelInfo& model, v1::Effort effort, v1::Thinking thinking) {
  return effort >= 0 && effort <= model.max_effort() &&
         !(effort == v1::EFFORT_XHIGH && model.lacks_xhigh_effort()) &&
         (effort <= v1::EFFORT_HIGH || thinking == v1::THINKING_ADAPTIVE ||
          !model.top_efforts_need_thinking());
}

v1::Thinking UsualThinking(const wire::ModelInfo& model) {
  if (Accepts(model, v1::THINKING_ADAPTIVE)) return v1::THINKING_ADAPTIVE;
  return Accepts(model, v1::THINKING_DISABLED) || model.thinking().empty() ? v1::THINKING_DISABLED
                                                                           : model.thinking(0);
}

v1::ModelSettings FitTo(const wire::ModelInfo& model, v1::ModelSettings settings) {
  settings.set_max_output_tokens(std::min(settings.max_output_tokens(), model.max_output_tokens()));
  if (!Accepts(model, settings.thinking())) ChangeThinking(settings, UsualThinking(model));
  while (settings.effort() > 0 && !Accepts(model, settings.effort(), settings.thinking())) {
    settings.set_effort(static_cast<v1::Effort>(settings.effort() - 1));
  }
  return settings;
}

}  // namespace steadyhand::planner
