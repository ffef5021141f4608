#include "services/planner/settings/models.h"

#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/planner/models/dialect_traits.h"
#include "services/planner/models/model_settings.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

constexpr int kLeastThinkingBudget = 1024;

// `prefix` starts the names of the two fields.
void CheckReasoning(Resolver& resolver, const std::string& prefix, const v1::ModelSettings& model,
                    const wire::ModelInfo& info) {
  resolver.Require(Accepts(info, model.effort(), v1::THINKING_ADAPTIVE),
                   absl::StrCat(prefix, "effort: ", info.id(), " does not accept ",
                                v1::Effort_Name(model.effort())));
  resolver.Require(Accepts(info, model.thinking()),
                   absl::StrCat(prefix, "thinking: ", info.id(), " does not accept ",
                                v1::Thinking_Name(model.thinking())));
  resolver.Require(
      Accepts(info, model.effort(), model.thinking()),
      absl::StrCat(prefix, "effort: above high, ", info.id(), " needs adaptive thinking"));
  if (model.thinking() != v1::THINKING_ENABLED) {
    resolver.Require(model.thinking_budget_tokens() == 0,
                     "model.thinking_budget_tokens needs model.thinking to be ENABLED");
    return;
  }
  resolver.Require(model.thinking_budget_tokens() >= kLeastThinkingBudget &&
                       model.thinking_budget_tokens() < model.max_output_tokens(),
                   "model.thinking_budget_tokens must be from 1024 to below max_output_tokens");
}

void ResolveModel(Resolver& resolver, v1::ModelSettings& model, const wire::ModelInfo& info) {
  model.set_max_output_tokens(resolver.Count("model.max_output_tokens", model.max_output_tokens(),
                                             std::min(16'000, info.max_output_tokens()),
                                             info.max_output_tokens()));
  if (model.thinking() == v1::THINKING_UNSPECIFIED) model.set_thinking(UsualThinking(info));
  if (model.thinking() == v1::THINKING_ENABLED && model.thinking_budget_tokens() == 0) {
    model.set_thinking_budget_tokens(kUsualThinkingBudget);
  }
  CheckReasoning(resolver, "model.", model, info);
  resolver.CheckEntries("model.betas", model.betas_size(), 32);
  resolver.Require(model.betas().empty() || TraitsOf(DialectName(info.api())).takes_betas,
                   "model.betas applies only to Claude");
  for (const std::string& beta : model.betas()) {
    resolver.Require(RE2::FullMatch(beta, "[A-Za-z0-9._-]{1,128}"),
                     absl::StrCat("model.betas: ", Quote(Abbreviate(beta, 80)),
                                  " is not one word of letters, digits and \"-._\""));
  }
}

}  // namespace

void ResolveModels(Resolver& resolver, v1::SessionSpec& spec, const Settings& settings) {
  v1::ModelSettings& model = *spec.mutable_model();
  if (model.id().empty()) model.set_id(settings.config.default_model());
  const absl::StatusOr<wire::ModelInfo> info = settings.models.Find(model.id());
  resolver.Require(info.status());
  if (!info.ok()) return;
  resolver.Require(CheckComputerTool(*info, spec.tools()));
  ResolveModel(resolver, model, *info);

  if (model.fallback_id().empty()) model.set_fallback_id(info->fallback());
  if (!HasFallback(model)) return;
  const absl::StatusOr<wire::ModelInfo> fallback = settings.models.Find(model.fallback_id());
  resolver.Require(
      Annotate(fallback.ok() ? CheckComputerTool(*fallback, spec.tools()) : fallback.status(),
               "model.fallback_id"));
  resolver.Require(model.fallback_id() != model.id(), "model.fallback_id names the model itself");
}

void CheckEfforts(Resolver& resolver, const Goals& goals, const v1::SessionSpec& spec,
                  const ModelTable& models) {
  const absl::StatusOr<wire::ModelInfo> info = models.Find(spec.model().id());
  const auto check = [&](const std::string& prefix, const v1::Goal& goal, bool retrying) {
    const v1::ModelSettings settings = SettingsFor(spec, goal, retrying);
    if (info.ok()) return CheckReasoning(resolver, prefix, settings, *info);
    resolver.Require(spec.mode() != v1::MODE_DIRECT || settings.ByteSizeLong() == 0,
                     prefix + "effort or thinking does not apply: a direct session has no model");
  };
  check("verification.retry_", {}, true);
  for (int i = 0; i < goals.size(); ++i) {
    check(absl::StrCat("goals[", i, "]."), goals[i], false);
    check(absl::StrCat("for goals[", i, "], verification.retry_"), goals[i], true);
  }
}

}  // namespace steadyhand::planner
