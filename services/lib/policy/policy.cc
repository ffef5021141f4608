#include "services/lib/policy/policy.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/text.h"
#include "services/lib/policy/rules.h"
#include "services/lib/policy/typing.h"
#include "services/lib/policy/urls.h"

namespace steadyhand::policy {
namespace {

std::string TextWithUrls(const v1::Action& action, const Context& context) {
  if (action.has_write_clipboard()) return action.write_clipboard().text();
  // Only the browser knows the base of a path, and judges the whole as it loads.
  const std::string& url = action.browser().navigate().url();
  return url.empty() || url.front() == '/' ? TextAfter(action, context) : url;
}

// An action in its context, as the rules see it.
struct Deed {
  Deed(const v1::Action& judged, const Context& context)
      : action(judged),
        kinds(judged),
        pointer{context.pointer, context.pointer_at_named_target},
        presses(PressesOf(judged, context.held_keys)),
        command(judged.has_launch() ? absl::StrJoin(judged.launch().command(), " ")
                                    : judged.shell().command()),
        text(command.empty() ? TextWithUrls(judged, context) : command) {}

  const v1::Action& action;
  KindsOfAction kinds;
  Place pointer;
  std::vector<Press> presses;
  std::string command;
  // Where URLs are looked for.
  std::string text;
};

const RE2* FindMatch(const PatternList& patterns, absl::string_view text) {
  for (const std::unique_ptr<RE2>& pattern : patterns) {
    if (RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), *pattern))
      return pattern.get();
  }
  return nullptr;
}

// Also tries each line, so that neither a first line nor a continued one hides a command.
const RE2* FindInCommand(const PatternList& patterns, const std::string& command) {
  if (patterns.empty() || command.empty()) return nullptr;
  if (const RE2* found = FindMatch(patterns, command)) return found;
  const std::string joined = absl::StrReplaceAll(command, {{"\\\n", ""}});
  for (const absl::string_view line : absl::StrSplit(joined, '\n')) {
    if (const RE2* found = FindMatch(patterns, absl::StripAsciiWhitespace(line))) return found;
  }
  return nullptr;
}

const KeyRule* FindPressed(const std::vector<KeyRule>& rules, const Deed& deed) {
  for (const KeyRule& rule : rules) {
    const auto includes = [&](const Press& press) { return press.Includes(rule.chord); };
    if (std::ranges::any_of(deed.presses, includes)) return &rule;
  }
  return nullptr;
}

// Each of these says how the deed breaks one part of the rules, or nothing. None quotes typed text.

std::string KindObjection(const Rules& rules, const Deed& deed) {
  if (deed.action.has_screenshot() || deed.action.browser().has_screenshot()) return "";
  const bool allowed = rules.allowed_kinds.empty() || deed.kinds.IsAllowedBy(rules.allowed_kinds);
  if (allowed && !deed.kinds.IsPickedBy(rules.blocked_kinds)) return "";
  return "is of a kind that the policy does not allow";
}

std::string KeyObjection(const Rules& rules, const Deed& deed) {
  if (const KeyRule* rule = FindPressed(rules.blocked_keys, deed))
    return absl::StrCat("would press ", Quote(rule->as_written), ", which the policy blocks");
  const bool watches_input =
      !rules.blocked_keys.empty() || !rules.allowed_regions.empty() || !rules.approvals.empty();
  if (watches_input && std::ranges::any_of(deed.presses, &Press::alters_keyboard))
    return "would change what later keys do, which the policy could not follow";
  return "";
}

std::string RegionObjection(const Rules& rules, const Deed& deed) {
  if (rules.allowed_regions.empty()) return "";
  if (UsesPagePointer(deed.action.browser())) {
    return "points into a page, which cannot be kept to the parts of the screen that the policy "
           "allows. Use the desktop's pointer";
  }
  const std::vector<Place> path = PathOf(deed.action, deed.pointer);
  if (StaysInside(path, rules.allowed_regions)) return "";
  if (!path.front().point && !path.front().named)
    return "names no place, and the policy allows only parts of the screen";
  return "would use the pointer outside the parts of the screen that the policy allows";
}

std::string CommandObjection(const Rules& rules, const Deed& deed) {
  if (deed.command.empty()) return "";
  if (const RE2* pattern = FindInCommand(rules.commands.block, deed.command))
    return absl::StrCat("has a command that the policy blocks by ", Quote(pattern->pattern()));
  if (!rules.commands.allow.empty() && FindMatch(rules.commands.allow, deed.command) == nullptr)
    return "has a command that is not among those that the policy allows";
  return "";
}

std::string UrlObjection(const Rules& rules, const Deed& deed) {
  if (rules.urls.allow.empty() && rules.urls.block.empty()) return "";
  for (const Url& url : FindUrls(deed.text)) {
    for (const std::string& form : {url.plain, url.as_written}) {
      if (const RE2* pattern = FindMatch(rules.urls.block, form))
        return absl::StrCat("has a URL that the policy blocks by ", Quote(pattern->pattern()));
    }
    if (url.certain && !rules.urls.allow.empty() &&
        FindMatch(rules.urls.allow, url.plain) == nullptr) {
      return "has a URL that is not among those that the policy allows";
    }
  }
  return "";
}

std::string Objection(const Rules& rules, const Deed& deed) {
  for (const auto object :
       {KindObjection, KeyObjection, RegionObjection, CommandObjection, UrlObjection}) {
    if (std::string objection = object(rules, deed); !objection.empty()) return objection;
  }
  return "";
}

std::string CountViolation(const Rules& rules, int64_t asked, int64_t done) {
  if (rules.max_actions_per_batch > 0 && asked > rules.max_actions_per_batch) {
    return absl::StrCat("There are ", asked, " actions, and the policy allows at most ",
                        rules.max_actions_per_batch, " at a time.");
  }
  if (rules.max_actions_per_session > 0 && asked > 0 &&
      done + asked > rules.max_actions_per_session) {
    return absl::StrCat("The policy allows ", rules.max_actions_per_session,
                        " actions in a session. ", done, " have been used, and ", asked,
                        " more would pass that.");
  }
  return "";
}

bool Applies(const ApprovalRule& rule, const Deed& deed) {
  return deed.kinds.IsPickedBy(rule.kinds) || FindPressed(rule.keys, deed) != nullptr ||
         MayPressInside(deed.action, deed.pointer, rule.regions) ||
         FindInCommand(rule.commands, deed.command) != nullptr;
}

void Demand(const ApprovalRule& rule, v1::Approval& approval) {
  if (std::count(approval.rules().begin(), approval.rules().end(), rule.name) == 0)
    approval.add_rules(rule.name);
  if (rule.exclude_requester) approval.set_exclude_requester(true);
}

}  // namespace

absl::Status Validate(const v1::Policy& policy) { return Compile(policy).status(); }

void Advance(Context& context, const v1::Action& action) {
  ++context.actions_done;
  context.typed_word = WordAfter(action, context);
  context.held_keys.merge(KnownKeys(action.key_down().keys()));
  for (const keys::Keysym key : KnownKeys(action.key_up().keys())) context.held_keys.erase(key);
  const std::vector<Place> path =
      PathOf(action, {context.pointer, context.pointer_at_named_target});
  if (path.empty()) return;
  context.pointer = path.back().point;
  context.pointer_at_named_target = path.back().named;
}

Verdict Check(const std::vector<v1::Policy>& policies, const std::vector<v1::Action>& actions,
              Context context) {
  std::vector<Rules> all_rules;
  for (const v1::Policy& policy : policies) {
    absl::StatusOr<Rules> rules = Compile(policy);
    if (!rules.ok())
      return {absl::StrCat("The policy is not valid: ", rules.status().message(), ".")};
    std::string violation = CountViolation(*rules, std::ssize(actions), context.actions_done);
    if (!violation.empty()) return {std::move(violation)};
    all_rules.push_back(*std::move(rules));
  }
  Verdict verdict;
  for (int index = 0; index < std::ssize(actions); ++index) {
    const Deed deed(actions[index], context);
    for (const Rules& rules : all_rules) {
      if (const std::string objection = Objection(rules, deed); !objection.empty()) {
        return {absl::StrCat("Action ", index + 1, " of ", actions.size(), " (", deed.kinds.name,
                             ") ", objection, ".")};
      }
      for (const ApprovalRule& rule : rules.approvals) {
        if (Applies(rule, deed)) Demand(rule, verdict.approvals[index]);
      }
    }
    Advance(context, deed.action);
  }
  return verdict;
}

}  // namespace steadyhand::policy
