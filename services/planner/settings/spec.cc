#include "services/planner/settings/spec.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/time.h"
#include "services/planner/settings/files.h"
#include "services/planner/settings/modes.h"
#include "services/planner/settings/resolver.h"
#include "services/planner/settings/webhooks.h"
#include "services/planner/settings/work.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMaxSpecBytes = 1 << 20;
constexpr int kLeastThinkingBudget = 1024;
constexpr int kLeastImageEdge = 64;
constexpr int kBeyondAnyScreen = 16'384;

bool IsWord(absl::string_view text, size_t max_size, absl::string_view punctuation) {
  return !text.empty() && text.size() <= max_size && std::ranges::all_of(text, [&](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains(punctuation, c);
  });
}

void ResolveThinking(Resolver& resolver, v1::ModelSettings& model, const wire::ModelInfo& info) {
  const auto accepts = [&](v1::Thinking thinking) {
    return std::ranges::find(info.thinking(), thinking) != info.thinking().end();
  };
  if (model.thinking() == v1::THINKING_UNSPECIFIED) {
    model.set_thinking(accepts(v1::THINKING_ADAPTIVE)   ? v1::THINKING_ADAPTIVE
                       : accepts(v1::THINKING_DISABLED) ? v1::THINKING_DISABLED
                                                        : info.thinking(0));
  }
  resolver.Require(accepts(model.thinking()),
                   absl::StrCat("model.thinking: ", info.id(), " does not accept ",
                                v1::Thinking_Name(model.thinking())));
  if (model.thinking() != v1::THINKING_ENABLED) {
    resolver.Require(model.thinking_budget_tokens() == 0,
                     "model.thinking_budget_tokens needs model.thinking to be ENABLED");
    return;
  }
  if (model.thinking_budget_tokens() == 0) model.set_thinking_budget_tokens(4096);
  resolver.Require(model.thinking_budget_tokens() >= kLeastThinkingBudget &&
                       model.thinking_budget_tokens() < model.max_output_tokens(),
                   "model.thinking_budget_tokens must be from 1024 to below max_output_tokens");
}

void ResolveModel(Resolver& resolver, v1::ModelSettings& model, const wire::ModelInfo& info) {
  model.set_max_output_tokens(resolver.Count("model.max_output_tokens", model.max_output_tokens(),
                                             std::min(16'000, info.max_output_tokens()),
                                             info.max_output_tokens()));
  resolver.Require(model.effort() >= 0 && model.effort() <= info.max_effort() &&
                       !(model.effort() == v1::EFFORT_XHIGH && info.lacks_xhigh_effort()),
                   absl::StrCat("model.effort: ", info.id(), " does not accept ",
                                v1::Effort_Name(model.effort())));
  ResolveThinking(resolver, model, info);
  resolver.Require(
      model.effort() <= v1::EFFORT_HIGH || model.thinking() == v1::THINKING_ADAPTIVE ||
          !info.top_efforts_need_thinking(),
      absl::StrCat("model.effort: above high, ", info.id(), " needs adaptive thinking"));
  resolver.Require(model.betas_size() <= 32, "model.betas has more than 32 flags");
  for (const std::string& beta : model.betas()) {
    resolver.Require(IsWord(beta, 128, "-._"),
                     absl::StrCat("model.betas: ", Quote(Abbreviate(beta, 80)),
                                  " is not one word of letters, digits and \"-._\""));
  }
}

void ResolveDesktop(Resolver& resolver, v1::DesktopSettings& desktop, v1::Mode mode) {
  resolver.Require(desktop.applications_size() <= 16, "desktop.applications has more than 16");
  for (const v1::Launch& launch : desktop.applications()) {
    resolver.Require(!launch.command().empty() && !launch.command(0).empty(),
                     "desktop.applications: an application has no command");
    resolver.CheckSpan("window_timeout", launch.window_timeout(), absl::Minutes(5));
  }
  resolver.CheckSpan("desktop.hold_after_failure", desktop.hold_after_failure(),
                     absl::Hours(24 * 30));
  v1::Size& size = *desktop.mutable_max_image_size();
  if (size.width() == 0 && size.height() == 0) {
    size.set_width(mode == v1::MODE_DIRECT ? kBeyondAnyScreen : 1280);
    size.set_height(mode == v1::MODE_DIRECT ? kBeyondAnyScreen : 800);
  }
  resolver.Require(std::min(size.width(), size.height()) >= kLeastImageEdge,
                   "desktop.max_image_size needs a width and a height of at least 64");
  const v1::SettleSettings& settle = desktop.settle();
  resolver.CheckSpan("desktop.settle.first_change", settle.first_change(), absl::Minutes(1));
  resolver.CheckSpan("desktop.settle.quiet", settle.quiet(), absl::Minutes(1));
  resolver.CheckSpan("desktop.settle.timeout", settle.timeout(), absl::Minutes(1));
}

void ResolveTools(Resolver& resolver, v1::ToolSettings& tools) {
  std::set<int> enabled(tools.enabled().begin(), tools.enabled().end());
  if (enabled.empty()) enabled.insert(v1::TOOL_COMPUTER);
  for (const int tool : enabled) {
    resolver.Require(tool != v1::TOOL_UNSPECIFIED && v1::Tool_IsValid(tool),
                     absl::StrCat("tools.enabled: ", tool, " is no tool that this planner has"));
  }
  tools.mutable_enabled()->Assign(enabled.begin(), enabled.end());
  resolver.Span("tools.shell_timeout", *tools.mutable_shell_timeout(), absl::Minutes(2),
                absl::Hours(1));
}

void ResolveLimits(Resolver& resolver, v1::Limits& limits, absl::Duration longest) {
  limits.set_max_steps(resolver.Count("limits.max_steps", limits.max_steps(), 100, 10'000));
  limits.set_max_cost_micros(resolver.Count("limits.max_cost_micros", limits.max_cost_micros(),
                                            5'000'000, 1'000'000'000'000));
  resolver.Span("limits.max_duration", *limits.mutable_max_duration(),
                std::min(absl::Minutes(30), longest), longest);
  resolver.Span("limits.max_lifetime", *limits.mutable_max_lifetime(), longest, longest);
  resolver.Count("limits.max_tokens", limits.max_tokens(), 0, 1'000'000'000'000);
  limits.set_max_repeats(resolver.Count("limits.max_repeats", limits.max_repeats(), 5, 10'000));
  resolver.Require(limits.max_repeats() >= 3, "limits.max_repeats must be at least 3");
}

void ResolveQueue(Resolver& resolver, v1::QueueSettings& queue) {
  resolver.Span("queue.max_wait", *queue.mutable_max_wait(), absl::Hours(24), absl::Hours(24 * 30));
  resolver.Require(queue.concurrency_key().size() <= 256,
                   "queue.concurrency_key is longer than 256 bytes");
  if (queue.concurrency_key().empty()) {
    resolver.Require(queue.concurrency_limit() == 0,
                     "queue.concurrency_limit needs a queue.concurrency_key");
  } else {
    queue.set_concurrency_limit(
        resolver.Count("queue.concurrency_limit", queue.concurrency_limit(), 1, 1'000'000));
  }
}

}  // namespace

absl::Status CheckLabels(const google::protobuf::Map<std::string, std::string>& labels) {
  Resolver resolver;
  resolver.Require(labels.size() <= 64, "there are more than 64 labels");
  for (const auto& [key, value] : labels) {
    const std::string label = "the label " + Quote(Abbreviate(key, 80));
    resolver.Require(IsWord(key, 63, "._-/"),
                     label + " is not 1 to 63 letters, digits or \"._-/\"");
    resolver.Require(value.size() <= 256, label + " has a value of more than 256 bytes");
  }
  return resolver.status();
}

absl::StatusOr<v1::SessionSpec> ResolveSpec(v1::SessionSpec spec, const Settings& settings,
                                            const std::string& tenant) {
  // A setting from a newer API, such as a check or a limit, must not be ignored in silence.
  const size_t size = spec.ByteSizeLong();
  spec.DiscardUnknownFields();
  if (spec.ByteSizeLong() != size) {
    return absl::InvalidArgumentError("the spec has fields that this planner is too old to know");
  }
  if (size > kMaxSpecBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the spec has ", size, " bytes, and the limit is ", kMaxSpecBytes));
  }
  const absl::Duration longest = FromProto(settings.config.max_session_duration());
  Resolver resolver;
  ResolveMode(resolver, spec, longest);
  if (spec.mode() != v1::MODE_DIRECT) {
    if (spec.model().id().empty()) spec.mutable_model()->set_id(settings.config.default_model());
    ASSIGN_OR_RETURN(const wire::ModelInfo model, settings.models.Find(spec.model().id()));
    RETURN_IF_ERROR(CheckComputerTool(model.computer_tool(), spec.tools()));
    ResolveModel(resolver, *spec.mutable_model(), model);
  }
  if (spec.mode() != v1::MODE_PREDICT) {
    if (spec.desktop().pool().empty()) {
      spec.mutable_desktop()->set_pool(settings.config.pools(0).name());
    }
    RETURN_IF_ERROR(settings.CheckPool(spec.desktop().pool()));
  }
  RETURN_IF_ERROR(CheckLabels(spec.labels()));
  ResolveDesktop(resolver, *spec.mutable_desktop(), spec.mode());
  ResolveTools(resolver, *spec.mutable_tools());
  ResolveLimits(resolver, *spec.mutable_limits(), longest);
  ResolveQueue(resolver, *spec.mutable_queue());
  CheckFiles(resolver, spec);
  CheckWebhooks(resolver, spec, settings.config.webhooks());
  ResolveWork(resolver, spec, settings.PoliciesOf(tenant));
  RETURN_IF_ERROR(resolver.status());
  return spec;
}

}  // namespace steadyhand::planner
