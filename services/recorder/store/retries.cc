#include "services/recorder/store/retries.h"

#include "services/lib/base/status.h"
#include "services/lib/session/retry.h"
#include "services/recorder/store/catalog.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/search.h"

namespace steadyhand::recorder {

absl::Status LinkRetry(sql::Connection& db, const std::string& tenant, const v1::Session& retry) {
  if (retry.retry_of().empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(StoredSession first, OpenSession(db, MakeKey(tenant, retry.retry_of())));
  RETURN_IF_ERROR(CheckRetry(first.session, retry.spec()));
  first.session.set_retried_by(retry.name());
  return SaveSession(db, first);
}

absl::StatusOr<v1::RetrySessionsResponse> PickRetries(sql::Connection& db,
                                                      const std::string& tenant,
                                                      const v1::RetrySessionsRequest& request) {
  v1::SessionFilter filter = request.filter();
  if (filter.ByteSizeLong() == 0) {
    return absl::InvalidArgumentError(
        "the filter is empty. To retry every failed session, ask for that state");
  }
  filter.set_unretried(true);
  if (filter.states().empty()) filter.add_states(v1::SESSION_STATE_FAILED);
  ASSIGN_OR_RETURN(const Selection selection,
                   SelectSessions(db, tenant, filter, request.page_token()));
  v1::RetrySessionsResponse response;
  for (const std::string& name : selection.names) response.add_outcomes()->set_session(name);
  response.set_next_page_token(selection.next_page_token);
  return response;
}

}  // namespace steadyhand::recorder
