#include "services/planner/api/responses.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "services/lib/auth/roles.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/planner/settings/models.h"
#include "services/planner/settings/work.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMaxResponseBytes = 1 << 20;
constexpr size_t kMaxCallerTextBytes = 64 << 10;

bool NeedsAPerson(v1::WaitKind kind) {
  return kind == v1::WAIT_KIND_APPROVAL || kind == v1::WAIT_KIND_COMMIT ||
         kind == v1::WAIT_KIND_BLOCKED || kind == v1::WAIT_KIND_HELD;
}

absl::Status CheckResponder(const v1::Session& session, const v1::OpenWait& wait,
                            const v1::ApiKey& key) {
  const v1::Role role = NeedsAPerson(wait.kind()) ? v1::ROLE_APPROVE : v1::ROLE_RUN;
  RETURN_IF_ERROR(auth::CheckRole(key, role, "this wait"));
  if (wait.exclude_requester() && key.owner() == session.creator()) {
    return absl::PermissionDeniedError("the session's creator may not give this approval");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckCallersText(absl::string_view field, const std::string& text) {
  Resolver resolver;
  resolver.CheckBytes(field, text.size(), kMaxCallerTextBytes);
  return resolver.status();
}

absl::StatusOr<v1::RespondRequest> ResolveResponse(v1::RespondRequest request,
                                                   const v1::Session& session,
                                                   const v1::ApiKey& key,
                                                   const Settings& settings) {
  const auto wait = std::ranges::find(session.waits(), request.wait_id(), &v1::OpenWait::id);
  if (wait == session.waits().end()) {
    return WithReason(absl::FailedPreconditionError(
                          absl::StrCat(session.name(), " has no open wait ", request.wait_id())),
                      reasons::kWaitClosed);
  }
  RETURN_IF_ERROR(CheckResponder(session, *wait, key));

  v1::Response& response = *request.mutable_response();
  const size_t size = response.ByteSizeLong();
  response.DiscardUnknownFields();
  Resolver resolver;
  resolver.Require(response.ByteSizeLong() == size && v1::Decision_IsValid(response.decision()),
                   "the response has parts that this planner is too old to know");
  resolver.CheckBytes("response", size, kMaxResponseBytes);
  resolver.Require(CheckCallersText("response.text", response.text()));
  if (response.decision() == v1::DECISION_UNSPECIFIED) {
    resolver.Require(wait->kind() == v1::WAIT_KIND_HELD ||
                         (!NeedsAPerson(wait->kind()) && wait->kind() != v1::WAIT_KIND_CHECK),
                     "this wait needs a decision: yes or no");
    response.set_decision(v1::DECISION_YES);
  }
  if (!response.goals().empty()) {
    resolver.Require(
        wait->kind() == v1::WAIT_KIND_FOLLOW_UP && response.decision() == v1::DECISION_YES,
        "only a yes to a session that is kept open can bring goals");
    ResolveGoals(resolver, *response.mutable_goals(), session.spec(),
                 settings.PoliciesOf(key.tenant()));
    CheckEfforts(resolver, response.goals(), session.spec(), settings.models);
  }
  // Otherwise a task that was given as the text would end the session.
  resolver.Require(wait->kind() != v1::WAIT_KIND_FOLLOW_UP ||
                       response.decision() == v1::DECISION_NO || !response.goals().empty(),
                   "give further goals, or a no to end the session");
  RETURN_IF_ERROR(resolver.status());
  return request;
}

}  // namespace steadyhand::planner
