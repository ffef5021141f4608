#include "services/recorder/store/retries.h"

#include "services/lib/base/status.h"
#include "services/lib/session/retry.h"
#include "services/recorder/store/catalog.h"
#include "services/recorder/store/history.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/search.h"

namespace steadyhand::recorder {

namespace {

// What took effect in an earlier try stays done, whatever became of the retries in between.
absl::Status CheckForebears(sql::Connection& db, const std::string& tenant, std::string name,
                            const v1::SessionSpec& spec) {
  constexpr int kLongestLine = 100;
  for (int i = 0; i < kLongestLine && !name.empty(); ++i) {
    absl::StatusOr<v1::Session> earlier = ReadSession(db, MakeKey(tenant, name));
    if (absl::IsNotFound(earlier.status())) break;
    RETURN_IF_ERROR(earlier.status());
    earlier->clear_retried_by();
    RETURN_IF_ERROR(CheckRetry(*earlier, spec));
    name = earlier->retry_of();
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status LinkRetry(sql::Connection& db, const std::string& tenant, const v1::Session& retry) {
  if (retry.retry_of().empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(StoredSession first, OpenSession(db, MakeKey(tenant, retry.retry_of())));
  RETURN_IF_ERROR(CheckRetry(first.session, retry.spec()));
  RETURN_IF_ERROR(CheckForebears(db, tenant, first.session.retry_of(), retry.spec()));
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
