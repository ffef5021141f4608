#include "services/executor/lease/batch_guards.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_replace.h>

#include "services/lib/observation/preview.h"
#include "services/lib/secrets/placeholders.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/entered_text.h"

namespace steadyhand::executor {
namespace {

Performed Violation(const std::string& message) {
  Performed refusal = {MakeResult(v1::OUTCOME_REFUSED, message)};
  refusal.result.set_refusal(v1::REFUSAL_ACTION_POLICY_VIOLATION);
  return refusal;
}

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
    if (std::string* text = EnteredText(action)) absl::StrReplaceAll(values, text);
  }
  std::vector<v1::Policy> policies;
  for (const v1::Policy& policy : request.policies()) {
    *policies.emplace_back().mutable_urls() = policy.urls();
  }
  return policy::Check(policies, actions, std::move(context));
}

}  // namespace

std::optional<Performed> BatchGuards::RefuseBatch(const wire::PerformRequest& request) {
  if (request.policies().empty()) return std::nullopt;
  const policy::Context context = CurrentContext();
  policy::Verdict verdict =
      policy::Check({request.policies().begin(), request.policies().end()},
                    {request.actions().begin(), request.actions().end()}, context);
  if (verdict.violation.empty() && !request.secrets().empty()) {
    verdict = CheckUrlsInSecrets(request, context);
  }
  if (verdict.violation.empty()) return std::nullopt;
  return Violation(verdict.violation + " None of the actions was executed.");
}

std::optional<Performed> BatchGuards::Refuse(const wire::PerformRequest& request, int index,
                                             const v1::Action& resolved,
                                             const std::stop_token& stop) {
  const auto& actions = request.actions();
  // From the first cell or text on, the batch was judged without knowing where the pointer is.
  if (std::any_of(actions.begin(), actions.begin() + index + 1, HasNamedTarget)) {
    if (std::optional<Performed> refusal = RefusePlace(request, resolved)) return refusal;
  }
  const auto first_input = std::find_if(actions.begin(), actions.end(), IsAimed);
  if (request.frame_sha256().empty() || index != first_input - actions.begin()) return std::nullopt;
  return workstation_.RefuseIfStale(resolved, {request.frame_sha256(), request.approved()},
                                    {request.image_size(), request.settle()}, stop);
}

Performed BatchGuards::Preview(const wire::PerformRequest& request,
                               std::vector<v1::Action> resolved) {
  return {observation::PreviewResult(std::move(resolved),
                                     {request.policies().begin(), request.policies().end()},
                                     CurrentContext())};
}

void BatchGuards::Note(const v1::Action& action, const v1::ActionResult& result) {
  if (result.outcome() == v1::OUTCOME_DONE || result.outcome() == v1::OUTCOME_FAILED)
    policy::Advance(context_, action);
}

policy::Context BatchGuards::CurrentContext() {
  Hands hands = workstation_.hands();
  // The session's actions are the planner's to count, since only it knows which are the model's.
  return {.held_keys = std::move(hands.held_keys),
          .pointer = std::move(hands.pointer),
          .typed_word = context_.typed_word};
}

std::optional<Performed> BatchGuards::RefusePlace(const wire::PerformRequest& request,
                                                  const v1::Action& resolved) {
  std::vector<v1::Policy> policies;
  for (const v1::Policy& policy : request.policies()) {
    if (!policy.allowed_regions().empty())
      *policies.emplace_back().mutable_allowed_regions() = policy.allowed_regions();
  }
  if (policies.empty() || policy::Check(policies, {resolved}, CurrentContext()).violation.empty())
    return std::nullopt;
  return Violation(
      "This action would use the pointer outside the parts of the screen that the policy allows. "
      "No input was sent for it.");
}

}  // namespace steadyhand::executor
