#include "services/planner/settings/spec.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/time.h"
#include "services/planner/settings/browser.h"
#include "services/planner/settings/files.h"
#include "services/planner/settings/models.h"
#include "services/planner/settings/modes.h"
#include "services/planner/settings/resolver.h"
#include "services/planner/settings/webhooks.h"
#include "services/planner/settings/work.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMaxSpecBytes = 1 << 20;
constexpr int kLeastImageEdge = 64;
constexpr int kBeyondAnyScreen = 16'384;

bool IsWord(absl::string_view text, size_t max_size, absl::string_view punctuation) {
  return !text.empty() && text.size() <= max_size && std::ranges::all_of(text, [&](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains(punctuation, c);
  });
}

void ResolveDesktop(Resolver& resolver, v1::DesktopSettings& desktop, v1::Mode mode) {
  resolver.CheckEntries("desktop.applications", desktop.applications_size(), 16);
  for (const v1::Launch& launch : desktop.applications()) {
    resolver.Require(!launch.command().empty() && !launch.command(0).empty(),
                     "desktop.applications: an application has no command");
    resolver.CheckSpan("window_timeout", launch.window_timeout(), absl::Minutes(5));
  }
  resolver.CheckBytes("desktop.clipboard", desktop.clipboard().size(), 512 << 10);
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
  resolver.CheckBytes("queue.concurrency_key", queue.concurrency_key().size(), 256);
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
  resolver.CheckEntries("labels", labels.size(), 64);
  for (const auto& [key, value] : labels) {
    const std::string label = "the label " + Quote(Abbreviate(key, 80));
    resolver.Require(IsWord(key, 63, "._-/"),
                     label + " is not 1 to 63 letters, digits or \"._-/\"");
    resolver.CheckBytes("the value of " + label, value.size(), 256);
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
  if (spec.mode() != v1::MODE_DIRECT) ResolveModels(resolver, spec, settings);
  CheckEfforts(resolver, spec.goals(), spec, settings.models);
  if (spec.mode() != v1::MODE_PREDICT) {
    if (spec.desktop().pool().empty()) {
      spec.mutable_desktop()->set_pool(settings.config.pools(0).name());
    }
    RETURN_IF_ERROR(settings.CheckPool(spec.desktop().pool()));
  }
  RETURN_IF_ERROR(CheckLabels(spec.labels()));
  ResolveDesktop(resolver, *spec.mutable_desktop(), spec.mode());
  ResolveTools(resolver, *spec.mutable_tools());
  ResolveBrowser(resolver, spec);
  ResolveLimits(resolver, *spec.mutable_limits(), longest);
  ResolveQueue(resolver, *spec.mutable_queue());
  CheckFiles(resolver, spec);
  CheckWebhooks(resolver, spec, settings.config.webhooks());
  ResolveWork(resolver, spec, settings.PoliciesOf(tenant));
  RETURN_IF_ERROR(resolver.status());
  return spec;
}

}  // namespace steadyhand::planner
