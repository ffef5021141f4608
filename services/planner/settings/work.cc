#include "services/planner/settings/work.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/policy/policy.h"
#include "services/planner/models/enabled_tools.h"
#include "services/planner/schema/schema.h"
#include "services/planner/settings/placeholders.h"
#include "services/planner/toolsets/session_tools.h"

namespace steadyhand::planner {
namespace {

constexpr int kMostGoals = 100;
constexpr int kMostChecks = 16;
constexpr int kMostRetries = 10;
constexpr int kMostCallerTools = 64;

bool IsBlank(absl::string_view text) { return absl::StripAsciiWhitespace(text).empty(); }

// Nobody is asked to approve the caller's own actions, so one that would need it is refused.
void CheckAllowed(Resolver& resolver, const std::string& field, const v1::Action& action,
                  const std::vector<v1::Policy>& policies) {
  const policy::Verdict verdict = policy::Check(policies, {action}, {});
  resolver.Require(verdict.violation.empty(),
                   absl::StrCat(field, " breaks the policy: ", verdict.violation));
  resolver.Require(verdict.approvals.empty(),
                   field + " needs approval by the policy, and nobody is asked for that here");
}

void CheckMatch(Resolver& resolver, const std::string& field, const v1::TextMatch& match) {
  // It would pass whatever happened.
  resolver.Require(!(match.has_contains() && match.contains().empty()) &&
                       !(match.has_pattern() && match.pattern().empty()),
                   field + " is empty, and would match anything");
  if (match.has_pattern()) resolver.CheckPattern(field + ".pattern", match.pattern());
}

void CheckPageCheck(Resolver& resolver, const std::string& field, const v1::PageCheck& page,
                    const v1::SessionSpec& spec) {
  resolver.Require(HasTool(spec, v1::TOOL_BROWSER), field + " needs TOOL_BROWSER in tools.enabled");
  const auto is_given = [](const v1::TextMatch& match) {
    return match.kind_case() != v1::TextMatch::KIND_NOT_SET;
  };
  resolver.Require(is_given(page.url()) || is_given(page.title()) || is_given(page.text()) ||
                       !IsBlank(page.selector()),
                   field + " needs a url, a title, a selector or a text");
  CheckMatch(resolver, field + ".url", page.url());
  CheckMatch(resolver, field + ".title", page.title());
  CheckMatch(resolver, field + ".text", page.text());
}

void ResolveCheck(Resolver& resolver, const std::string& field, v1::Check& check,
                  const v1::SessionSpec& spec, const std::vector<v1::Policy>& policies) {
  if (check.has_command()) {
    v1::CommandCheck& command = *check.mutable_command();
    resolver.Require(!IsBlank(command.run()) && !absl::StrContains(command.run(), '\0'),
                     field + ".command.run is empty or holds a NUL");
    resolver.Require(command.exit_status() >= 0 && command.exit_status() <= UINT8_MAX,
                     field + ".command.exit_status must be from 0 to 255");
    resolver.Span(field + ".command.timeout", *command.mutable_timeout(), absl::Seconds(30),
                  absl::Minutes(10));
    CheckMatch(resolver, field + ".command.output", command.output());
    v1::Action action;
    action.mutable_shell()->set_command(command.run());
    CheckAllowed(resolver, field, action, policies);
  } else if (check.has_file()) {
    const std::string& path = check.file().path();
    resolver.Require(!path.empty() && !absl::StrContains(path, '\0'),
                     field + ".file.path is empty or holds a NUL");
    CheckMatch(resolver, field + ".file.content", check.file().content());
    v1::Action action;
    action.mutable_view_file()->set_path(path);
    CheckAllowed(resolver, field, action, policies);
  } else if (check.has_page()) {
    CheckPageCheck(resolver, field + ".page", check.page(), spec);
    v1::Action action;
    action.mutable_browser()->mutable_read_text();
    CheckAllowed(resolver, field, action, policies);
  } else {
    resolver.Require(!IsBlank(check.question()),
                     field + " needs a command, a file, a page or a question");
  }
}

void ResolveCallerTools(Resolver& resolver, v1::SessionSpec& spec) {
  v1::ToolSettings& tools = *spec.mutable_tools();
  resolver.CheckEntries("tools.caller_tools", tools.caller_tools_size(), kMostCallerTools);
  std::set<std::string> names;
  for (v1::CallerTool& tool : *tools.mutable_caller_tools()) {
    if (!resolver.status().ok()) return;
    const std::string field = "tools.caller_tools: " + Quote(Abbreviate(tool.name(), 80));
    resolver.Require(RE2::FullMatch(tool.name(), "[A-Za-z0-9_-]{1,64}"),
                     field + " is not 1 to 64 letters, digits, \"_\" or \"-\"");
    resolver.Require(
        !SessionTools::IsReserved(tool.name(), spec) && names.insert(tool.name()).second,
        field + " is the name of another tool, or starts as an enabled one's do");
    if (tool.input_schema().empty()) {
      tool.set_input_schema(R"({"type":"object","properties":{},"additionalProperties":false})");
    }
    resolver.Require(Annotate(CheckSchema(tool.input_schema()), field));
  }
}

void CheckOwnActions(Resolver& resolver, const v1::SessionSpec& spec,
                     const std::vector<v1::Policy>& policies) {
  v1::Action action;
  for (const v1::Launch& launch : spec.desktop().applications()) {
    *action.mutable_launch() = launch;
    CheckAllowed(resolver, "desktop.applications", action, policies);
  }
  if (!spec.desktop().clipboard().empty()) {
    action.mutable_write_clipboard()->set_text(spec.desktop().clipboard());
    CheckAllowed(resolver, "desktop.clipboard", action, policies);
  }
  if (!spec.browser().entry_url().empty()) {
    action.mutable_browser()->mutable_navigate()->set_url(spec.browser().entry_url());
    // The browser holds every page to the session's own patterns too.
    std::vector<v1::Policy> with_own = policies;
    *with_own.emplace_back().mutable_urls() = spec.policy().urls();
    CheckAllowed(resolver, "the browser's entry page", action, with_own);
  }
  for (const v1::InputFile& input : spec.inputs()) {
    action.mutable_put_file()->set_path(input.path());
    CheckAllowed(resolver, "inputs", action, policies);
  }
  for (const v1::OutputFile& output : spec.outputs()) {
    action.mutable_get_file()->set_path(output.path());
    CheckAllowed(resolver, "outputs", action, policies);
  }
}

}  // namespace

void ResolveChecks(Resolver& resolver, const std::string& field,
                   google::protobuf::RepeatedPtrField<v1::Check>& checks,
                   const v1::SessionSpec& spec, const std::vector<v1::Policy>& policies) {
  resolver.CheckEntries(field + ".checks", checks.size(), kMostChecks);
  for (int i = 0; i < checks.size() && resolver.status().ok(); ++i) {
    ResolveCheck(resolver, absl::StrCat(field, ".checks[", i, "]"), checks[i], spec, policies);
  }
}

void ResolveGoals(Resolver& resolver, Goals& goals, const v1::SessionSpec& spec,
                  const std::vector<v1::Policy>& operator_policies) {
  resolver.Require(
      !goals.empty() && goals.size() <= kMostGoals,
      absl::StrCat("there must be 1 to ", kMostGoals, " goals, but there are ", goals.size()));
  for (int i = 0; i < goals.size() && resolver.status().ok(); ++i) {
    v1::Goal& goal = goals[i];
    const std::string field = absl::StrCat("goals[", i, "]");
    resolver.Require(!IsBlank(goal.task()), field + ": the task is empty");
    resolver.Require(Annotate(CheckSecretsAreDeclared(goal.task(), spec), field + ".task"));
    resolver.Require(
        !goal.commits() || !spec.verification().disabled() || !goal.checks().empty(),
        field +
            " commits, so it needs a check or verification: the model's word cannot say "
            "whether it took effect");
    ResolveChecks(resolver, field, *goal.mutable_checks(), spec, operator_policies);
  }
}

void ResolveWork(Resolver& resolver, v1::SessionSpec& spec,
                 const std::vector<v1::Policy>& operator_policies) {
  if (spec.mode() != v1::MODE_PREDICT || !spec.goals().empty()) {
    ResolveGoals(resolver, *spec.mutable_goals(), spec, operator_policies);
  }
  resolver.Require(Annotate(CheckSecretsAreDeclared(spec.instructions(), spec), "instructions"));
  v1::VerificationSettings& verification = *spec.mutable_verification();
  if (!verification.has_max_retries()) verification.set_max_retries(2);
  resolver.Require(verification.max_retries() >= 0 && verification.max_retries() <= kMostRetries,
                   absl::StrCat("verification.max_retries must be from 0 to 10, but is ",
                                verification.max_retries()));
  resolver.CheckBytes("business_key", spec.business_key().size(), 256);
  resolver.Require(
      spec.business_key().empty() || std::ranges::any_of(spec.goals(), &v1::Goal::commits),
      "business_key needs a goal that is marked `commits`");
  if (!spec.result_schema().empty()) {
    resolver.Require(Annotate(CheckSchema(spec.result_schema()), "result_schema"));
  }
  ResolveCallerTools(resolver, spec);
  resolver.Require(Annotate(policy::Validate(spec.policy()), "policy"));
  if (resolver.status().ok()) CheckOwnActions(resolver, spec, operator_policies);

  v1::WaitSettings& waits = *spec.mutable_waits();
  resolver.Span("waits.timeout", *waits.mutable_timeout(), absl::Hours(1), absl::Hours(24 * 30));
  resolver.Require(v1::OnTimeout_IsValid(waits.on_timeout()), "waits.on_timeout is not known");
  if (waits.on_timeout() == v1::ON_TIMEOUT_UNSPECIFIED) waits.set_on_timeout(v1::ON_TIMEOUT_FAIL);
}

}  // namespace steadyhand::planner
