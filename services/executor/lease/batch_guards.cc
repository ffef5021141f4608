#include "services/executor/lease/batch_guards.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "services/lib/secrets/placeholders.h"
#include "services/lib/session/actions.h"

namespace steadyhand::executor {
namespace {

// Otherwise a forbidden address could be declared as a secret. Rules on keys still go by the
// placeholder, since their refusals would tell of the value.
policy::Verdict CheckUrlsInSecrets(const wire::PerformRequest& request, policy::Context context) {
  std::vector<std::pair<std::string, std::string>> values;
  for (const v1::Secret& secret : request.secrets()) {
    if (!secret.totp()) values.emplace_back(secrets::Placeholder(secret.name()), secret.value());
  }
  absl::StrReplaceAll(values, &context.typed_word);
  std::vector<v1::Action> actions(request.actions().begin(), request.actions().end());
  for (v1::Action& action : actions) {
    if (action.has_type_text())
      absl::StrReplaceAll(values, action.mutable_type_text()->mutable_text());
  }
  std::vector<v1::Policy> policies;
  for (const v1::Policy& policy : request.policies()) {
    *policies.emplace_back().mutable_urls() = policy.urls();
  }
  return policy::Check(policies, actions, std::move(context));
}

}  // namespace

std::optional<Performed> BatchGuards::Refuse(const wire::PerformRequest& request, int index,
                                             const std::stop_token& stop) {
  if (index == 0) {
    if (std::optional<Performed> refusal = RefuseByPolicy(request)) return refusal;
  }
  const auto& actions = request.actions();
  const auto first_input = std::find_if(actions.begin(), actions.end(), IsAimed);
  if (request.frame_sha256().empty() || index != first_input - actions.begin()) return std::nullopt;
  return workstation_.RefuseIfStale(actions[index], {request.frame_sha256(), request.approved()},
                                    {request.image_size(), request.settle()}, stop);
}

void BatchGuards::Note(const v1::Action& action, const v1::ActionResult& result) {
  if (result.outcome() == v1::OUTCOME_DONE || result.outcome() == v1::OUTCOME_FAILED)
    policy::Advance(context_, action);
}

std::optional<Performed> BatchGuards::RefuseByPolicy(const wire::PerformRequest& request) {
  if (request.policies().empty()) return std::nullopt;
  Hands hands = workstation_.hands();
  // The session's actions are the planner's to count, since only it knows which are the model's.
  const policy::Context context = {.held_keys = std::move(hands.held_keys),
                                   .pointer = std::move(hands.pointer),
                                   .typed_word = context_.typed_word};
  policy::Verdict verdict =
      policy::Check({request.policies().begin(), request.policies().end()},
                    {request.actions().begin(), request.actions().end()}, context);
  if (verdict.violation.empty() && !request.secrets().empty()) {
    verdict = CheckUrlsInSecrets(request, context);
  }
  if (verdict.violation.empty()) return std::nullopt;
  Performed refusal = {MakeResult(
      v1::OUTCOME_REFUSED, absl::StrCat(verdict.violation, " None of the actions was executed."))};
  refusal.result.set_refusal(v1::REFUSAL_ACTION_POLICY_VIOLATION);
  return refusal;
}

}  // namespace steadyhand::executor
