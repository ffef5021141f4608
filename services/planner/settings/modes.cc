#include "services/planner/settings/modes.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/policy/chords.h"
#include "services/lib/secrets/placeholders.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/file_limits.h"
#include "services/lib/session/time.h"
#include "services/planner/models/enabled_tools.h"
#include "services/planner/settings/work.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

constexpr int kMostActionsInACall = 64;
constexpr size_t kMostCallBytes = 1 << 20;
constexpr size_t kMostWordsBytes = 64 << 10;
// The most that the limits allow: a caller's own loop has limits of its own.
constexpr int kDirectSteps = 10'000;

void Forbid(Resolver& resolver, bool given, absl::string_view field, absl::string_view why) {
  resolver.Require(!given, absl::StrCat(field, " does not apply: ", why));
}

void ResolveDirect(Resolver& resolver, v1::SessionSpec& spec) {
  const char* why = "a direct session has no model";
  Forbid(resolver, spec.model().ByteSizeLong() > 0, "model", why);
  Forbid(resolver, !spec.instructions().empty(), "instructions", why);
  Forbid(resolver, !spec.result_schema().empty(), "result_schema", why);
  Forbid(resolver, !spec.tools().caller_tools().empty(), "tools.caller_tools", why);
  Forbid(resolver, !spec.tools().disabled_computer_actions().empty(),
         "tools.disabled_computer_actions", "use policy.blocked_actions in a direct session");
  Forbid(resolver, spec.waits().allow_questions(), "waits.allow_questions", why);
  spec.mutable_verification()->set_disabled(true);
  if (spec.goals().empty()) spec.add_goals();
  for (v1::Goal& goal : *spec.mutable_goals()) {
    if (goal.task().empty()) goal.set_task("What the caller decides");
  }
  v1::Limits& limits = *spec.mutable_limits();
  if (limits.max_steps() == 0) limits.set_max_steps(kDirectSteps);
  if (limits.max_repeats() == 0) limits.set_max_repeats(kDirectSteps);
}

void ResolvePredicting(Resolver& resolver, v1::SessionSpec& spec) {
  const char* why = "the caller keeps the screen of a predict session";
  const v1::DesktopSettings& desktop = spec.desktop();
  Forbid(resolver,
         !desktop.pool().empty() || !desktop.applications().empty() ||
             desktop.settle().ByteSizeLong() > 0 || !desktop.clipboard().empty() ||
             desktop.has_hold_after_failure(),
         "desktop, apart from max_image_size,", why);
  Forbid(resolver, !spec.secrets().empty(), "secrets", why);
  Forbid(resolver, !spec.inputs().empty() || !spec.outputs().empty(), "inputs or outputs", why);
  for (const int tool : spec.tools().enabled()) {
    Forbid(resolver, tool != v1::TOOL_COMPUTER && tool != v1::TOOL_TARGETS,
           "a tool other than the computer and its targets", why);
  }
  for (const v1::Goal& goal : spec.goals()) {
    Forbid(resolver, !std::ranges::all_of(goal.checks(), &v1::Check::has_question),
           "a check of a command, a file or a page", why);
  }
  resolver.Require(spec.result_schema().empty() || !spec.goals().empty(),
                   "result_schema needs the goals to be in the spec");
  auto& disabled = *spec.mutable_tools()->mutable_disabled_computer_actions();
  for (const char* member : {"zoom", "cursor_position"}) {
    if (std::ranges::count(disabled, member) == 0) disabled.Add(member);
  }
}

// Unspecified: every session may do it.
v1::Tool ToolFor(const v1::Action& action) {
  if (action.has_screenshot() || action.has_launch() || action.has_wait()) {
    return v1::TOOL_UNSPECIFIED;
  }
  if (action.has_shell()) return v1::TOOL_SHELL;
  if (action.has_browser()) return v1::TOOL_BROWSER;
  if (action.has_observe() || action.has_preview() || HasNamedTarget(action))
    return v1::TOOL_TARGETS;
  if (action.has_read_clipboard() || action.has_write_clipboard() ||
      (action.has_paste() && policy::HasUsualChord(action.paste()))) {
    return v1::TOOL_CLIPBOARD;
  }
  const bool on_a_file = action.has_view_file() || action.has_create_file() ||
                         action.has_replace_in_file() || action.has_insert_in_file() ||
                         action.has_put_file() || action.has_get_file();
  return on_a_file ? v1::TOOL_EDITOR : v1::TOOL_COMPUTER;
}

void CheckTool(Resolver& resolver, const std::string& field, const v1::Action& action,
               const v1::SessionSpec& spec) {
  if (spec.mode() == v1::MODE_PREDICT) {
    return resolver.Require(action.has_observe() || action.has_preview() || action.has_screenshot(),
                            field +
                                " is not observe, preview or screenshot, which is all that can "
                                "be done on the caller's own screen");
  }
  resolver.Require(!action.has_expect(), field + " is expect, which only routines use");
  const v1::Tool tool = ToolFor(action);
  const bool of_the_computer = tool == v1::TOOL_TARGETS || tool == v1::TOOL_CLIPBOARD;
  resolver.Require(
      tool == v1::TOOL_UNSPECIFIED || HasTool(spec, tool) ||
          (of_the_computer && HasTool(spec, v1::TOOL_COMPUTER)) ||
          (action.has_type_text() && HasTool(spec, v1::TOOL_TARGETS)),
      absl::StrCat(field, " needs ", v1::Tool_Name(tool), " in the session's tools.enabled"));
  resolver.Require(
      !action.has_browser() || action.browser().kind_case() != v1::BrowserAction::KIND_NOT_SET,
      field + ".browser is empty");
  resolver.Require(Annotate(CheckOptionalAction(action, spec.browser()), field));
}

template <typename Request>
void CheckCall(Resolver& resolver, Request& request) {
  request.clear_name();
  request.clear_request_id();
  const size_t size = request.ByteSizeLong();
  request.DiscardUnknownFields();
  resolver.Require(request.ByteSizeLong() == size,
                   "the request has fields that this planner is too old to know");
  resolver.CheckBytes("the request", size, kMostCallBytes);
}

void CheckWords(Resolver& resolver, absl::string_view field, const std::string& words) {
  resolver.CheckBytes(field, words.size(), kMostWordsBytes);
}

absl::Status CheckMode(const v1::SessionSpec& spec, v1::Mode mode) {
  if (spec.mode() == mode) return absl::OkStatus();
  return WithReason(
      absl::FailedPreconditionError("this call needs a session with " + v1::Mode_Name(mode)),
      reasons::kWrongMode);
}

}  // namespace

void ResolveMode(Resolver& resolver, v1::SessionSpec& spec, absl::Duration longest) {
  resolver.Require(v1::Mode_IsValid(spec.mode()), "mode is not known");
  if (spec.mode() == v1::MODE_UNSPECIFIED) spec.set_mode(v1::MODE_AUTONOMOUS);
  if (spec.mode() == v1::MODE_AUTONOMOUS) {
    Forbid(resolver, spec.limits().has_max_idle(), "limits.max_idle",
           "an autonomous session waits for no call");
    return;
  }
  if (spec.mode() == v1::MODE_DIRECT) ResolveDirect(resolver, spec);
  if (spec.mode() == v1::MODE_PREDICT) ResolvePredicting(resolver, spec);
  v1::Limits& limits = *spec.mutable_limits();
  resolver.Span("limits.max_duration", *limits.mutable_max_duration(), longest, longest);
  resolver.Span("limits.max_idle", *limits.mutable_max_idle(), std::min(absl::Minutes(10), longest),
                longest);
}

absl::Status ResolveAct(v1::ActRequest& request, const v1::SessionSpec& spec,
                        const std::vector<v1::Policy>& operator_policies) {
  const bool predicts = spec.mode() == v1::MODE_PREDICT;
  if (!predicts) RETURN_IF_ERROR(CheckMode(spec, v1::MODE_DIRECT));
  Resolver resolver;
  const bool has_screen = request.screen_case() != v1::ActRequest::SCREEN_NOT_SET;
  request.clear_screen();
  resolver.Require(predicts || !has_screen, "only a predict session takes the caller's screenshot");
  resolver.Require(!predicts || !request.has_done(),
                   "done does not apply: the model judges a predict session");
  CheckCall(resolver, request);
  CheckWords(resolver, "note", request.note());
  CheckWords(resolver, "done.summary", request.done().summary());
  resolver.Require(
      !request.actions().empty() || request.has_done() || has_screen ||
          (predicts && !request.note().empty()),
      predicts ? "give actions, a screenshot or a note" : "give actions, done or both");
  resolver.CheckEntries("actions", request.actions_size(), kMostActionsInACall);
  int64_t file_bytes = 0;
  for (int i = 0; i < request.actions_size() && resolver.status().ok(); ++i) {
    v1::Action& action = *request.mutable_actions(i);
    const std::string field = absl::StrCat("actions[", i, "]");
    resolver.Require(action.kind_case() != v1::Action::KIND_NOT_SET, field + " is empty");
    CheckTool(resolver, field, action, spec);
    resolver.Require(Annotate(secrets::CheckPlaceholders(action, spec.secrets()), field));
    file_bytes += std::clamp<int64_t>(action.put_file().content().size_bytes(), 0, INT32_MAX);
    if (action.has_shell() && !action.shell().has_timeout()) {
      *action.mutable_shell()->mutable_timeout() = spec.tools().shell_timeout();
    }
  }
  resolver.CheckBytes("the sum of its files", file_bytes, kMaxSessionFileTotalBytes);
  if (request.has_done()) {
    // They come from whoever the session's policy is there to bind.
    std::vector<v1::Policy> policies = operator_policies;
    policies.push_back(spec.policy());
    ResolveChecks(resolver, "done", *request.mutable_done()->mutable_checks(), spec, policies);
    resolver.Require(std::ranges::none_of(request.done().checks(), &v1::Check::has_command) ||
                         HasTool(spec, v1::TOOL_SHELL),
                     "a command in done.checks needs TOOL_SHELL in the session's tools.enabled. "
                     "One among the spec's goals does not");
  }
  return resolver.status();
}

absl::Status ResolvePredict(v1::PredictRequest& request, const v1::SessionSpec& spec) {
  RETURN_IF_ERROR(CheckMode(spec, v1::MODE_PREDICT));
  request.clear_screen();
  absl::StripAsciiWhitespace(request.mutable_instruction());
  Resolver resolver;
  CheckCall(resolver, request);
  CheckWords(resolver, "instruction", request.instruction());
  CheckWords(resolver, "failure.message", request.failure().message());
  resolver.Require(request.failure().index() >= 0, "failure.index is negative");
  resolver.Require(!request.verify_only() || !spec.verification().disabled(),
                   "verify_only needs a session whose verification is on");
  return resolver.status();
}

absl::Status ResolveInput(v1::SendInputRequest& request) {
  Resolver resolver;
  CheckCall(resolver, request);
  resolver.Require(!request.actions().empty(), "give 1 to 64 actions");
  resolver.CheckEntries("actions", request.actions_size(), kMostActionsInACall);
  for (const v1::Action& action : request.actions()) {
    // None of these leaves a key or a button down for the model to meet, and two undo the model's.
    resolver.Require(action.has_click() || action.has_move() || action.has_drag() ||
                         action.has_scroll() || action.has_press_keys() || action.has_type_text() ||
                         action.has_key_up() || action.has_button_up(),
                     "a person can only click, move, drag, scroll, press keys, type and let go");
  }
  return resolver.status();
}

}  // namespace steadyhand::planner
