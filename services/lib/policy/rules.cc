#include "services/lib/policy/rules.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/patterns/pattern_budget.h"

namespace steadyhand::policy {
namespace {

constexpr int kMaxListEntries = 100;
constexpr size_t kMaxPatternBytes = 1024;
constexpr size_t kMaxNameBytes = 200;
constexpr const char* kClosingChords[] = {"alt+F4", "ctrl+w", "ctrl+q", "cmd+F4", "cmd+w", "cmd+q"};

using Strings = google::protobuf::RepeatedPtrField<std::string>;

// Applies `compile` to each entry, and puts the entry's place before its error.
template <typename Entry, typename Result, typename... Shared>
absl::StatusOr<std::vector<Result>> CompileList(
    absl::string_view field, const google::protobuf::RepeatedPtrField<Entry>& entries,
    absl::StatusOr<Result> (*compile)(const Entry&, Shared&...), Shared&... shared) {
  if (entries.size() > kMaxListEntries) {
    return absl::InvalidArgumentError(absl::StrCat(
        field, " has ", entries.size(), " entries, and may have at most ", kMaxListEntries));
  }
  std::vector<Result> results;
  for (const Entry& entry : entries) {
    absl::StatusOr<Result> result = compile(entry, shared...);
    if (!result.ok())
      return Annotate(result.status(), absl::StrCat(field, "[", results.size(), "]"));
    results.push_back(*std::move(result));
  }
  return results;
}

absl::StatusOr<Kinds> CompileKinds(absl::string_view field, const Strings& names) {
  ASSIGN_OR_RETURN(const auto kinds, CompileList(field, names, ParseKind));
  return Kinds(kinds.begin(), kinds.end());
}

absl::StatusOr<KeyRule> CompileKeyRule(const std::string& text) {
  ASSIGN_OR_RETURN(KeySet chord, ParseChord(text));
  return KeyRule{Abbreviate(text, kMaxNameBytes), std::move(chord)};
}

absl::StatusOr<bool> CheckRegion(const v1::Region& region) {
  if (region.x() >= 0 && region.y() >= 0 && region.width() > 0 && region.height() > 0) return true;
  return absl::InvalidArgumentError("x and y must be at least 0, and width and height at least 1");
}

absl::StatusOr<std::unique_ptr<RE2>> CompilePattern(const std::string& text,
                                                    PatternBudget& budget) {
  if (text.empty() || text.size() > kMaxPatternBytes) {
    return absl::InvalidArgumentError(absl::StrCat("a pattern must have 1 to ", kMaxPatternBytes,
                                                   " bytes, but has ", text.size()));
  }
  absl::StatusOr<std::unique_ptr<RE2>> pattern = budget.Compile(text);
  if (pattern.ok()) return pattern;
  return absl::InvalidArgumentError(
      absl::StrCat(Quote(Abbreviate(text, kMaxNameBytes)), " ", pattern.status().message()));
}

absl::StatusOr<TextRules> CompileTextRules(absl::string_view field, const v1::Patterns& patterns,
                                           PatternBudget& budget) {
  TextRules rules;
  ASSIGN_OR_RETURN(rules.allow, CompileList(absl::StrCat(field, ".allow"), patterns.allow(),
                                            CompilePattern, budget));
  ASSIGN_OR_RETURN(rules.block, CompileList(absl::StrCat(field, ".block"), patterns.block(),
                                            CompilePattern, budget));
  return rules;
}

absl::StatusOr<ApprovalRule> CompileApproval(const v1::ApprovalRule& given, PatternBudget& budget) {
  if (given.name().empty() || given.name().size() > kMaxNameBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("name must have 1 to ", kMaxNameBytes, " bytes"));
  }
  ApprovalRule rule = {.name = given.name(),
                       .regions = given.regions(),
                       .exclude_requester = given.exclude_requester()};
  ASSIGN_OR_RETURN(rule.kinds, CompileKinds("actions", given.actions()));
  ASSIGN_OR_RETURN(rule.keys, CompileList("keys", given.keys(), CompileKeyRule));
  RETURN_IF_ERROR(CompileList("regions", given.regions(), CheckRegion).status());
  ASSIGN_OR_RETURN(rule.commands,
                   CompileList("commands", given.commands(), CompilePattern, budget));
  if (rule.kinds.empty() && rule.keys.empty() && rule.regions.empty() && rule.commands.empty()) {
    return absl::InvalidArgumentError(
        "the rule would never apply. Give it actions, keys, regions or commands");
  }
  return rule;
}

}  // namespace

absl::StatusOr<Rules> Compile(const v1::Policy& policy) {
  Rules rules = {.max_actions_per_batch = policy.max_actions_per_batch(),
                 .max_actions_per_session = policy.max_actions_per_session(),
                 .allowed_regions = policy.allowed_regions()};
  if (rules.max_actions_per_batch < 0)
    return absl::InvalidArgumentError("max_actions_per_batch is negative");
  if (rules.max_actions_per_session < 0)
    return absl::InvalidArgumentError("max_actions_per_session is negative");
  ASSIGN_OR_RETURN(rules.allowed_kinds, CompileKinds("allowed_actions", policy.allowed_actions()));
  ASSIGN_OR_RETURN(rules.blocked_kinds, CompileKinds("blocked_actions", policy.blocked_actions()));
  if (rules.blocked_kinds.contains("screenshot"))
    return absl::InvalidArgumentError("blocked_actions: a screenshot is always allowed");
  ASSIGN_OR_RETURN(rules.blocked_keys,
                   CompileList("blocked_keys", policy.blocked_keys(), CompileKeyRule));
  if (policy.block_closing_windows()) {
    for (const char* chord : kClosingChords) {
      ASSIGN_OR_RETURN(rules.blocked_keys.emplace_back(), CompileKeyRule(chord));
    }
  }
  RETURN_IF_ERROR(CompileList("allowed_regions", policy.allowed_regions(), CheckRegion).status());
  PatternBudget budget;
  ASSIGN_OR_RETURN(rules.commands, CompileTextRules("commands", policy.commands(), budget));
  ASSIGN_OR_RETURN(rules.urls, CompileTextRules("urls", policy.urls(), budget));
  ASSIGN_OR_RETURN(rules.approvals,
                   CompileList("approvals", policy.approvals(), CompileApproval, budget));
  return rules;
}

}  // namespace steadyhand::policy
