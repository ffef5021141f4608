#include "services/lib/observation/preview.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/lib/session/actions.h"
#include "services/lib/session/refusal.h"

namespace steadyhand::observation {
namespace {

constexpr int kMaxPreviewedActions = 64;

bool CanBePreviewed(const v1::Action& action) {
  return !action.has_browser() &&
         (IsAimed(action) || action.has_button_up() || action.has_key_up());
}

}  // namespace

absl::Status CheckPreview(const v1::Preview& preview) {
  const auto& actions = preview.actions();
  if (actions.empty() || actions.size() > kMaxPreviewedActions) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the preview has ", actions.size(), " actions. Give it 1 to ", kMaxPreviewedActions, "."));
  }
  const auto other = std::ranges::find_if_not(actions, CanBePreviewed);
  if (other == actions.end()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("action ", other - actions.begin() + 1,
                   " of the preview is not one of the desktop's pointer or keyboard."));
}

v1::ActionResult PreviewResult(std::vector<v1::Action> resolved,
                               const std::vector<v1::Policy>& policies, policy::Context context) {
  const policy::Verdict verdict = policy::Check(policies, resolved, std::move(context));
  v1::ActionResult result =
      verdict.violation.empty() ? MakeResult(v1::OUTCOME_DONE) : NothingSent(verdict.violation);
  for (const auto& [index, needed] : verdict.approvals) {
    v1::Approval& approval = *result.mutable_approval();
    if (needed.exclude_requester()) approval.set_exclude_requester(true);
    for (const std::string& rule : needed.rules()) {
      if (std::ranges::count(approval.rules(), rule) == 0) approval.add_rules(rule);
    }
  }
  for (v1::Action& action : resolved) *result.add_resolved() = std::move(action);
  return result;
}

}  // namespace steadyhand::observation
