#include "services/recorder/custody/resolution.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/session/requests.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/business_keys.h"
#include "services/recorder/store/catalog.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/locks.h"
#include "services/recorder/store/requests.h"
#include "services/recorder/store/search.h"

namespace steadyhand::recorder {
namespace {

absl::StatusOr<v1::Resolution> MakeResolution(const Author& author, v1::Commit commit,
                                              const std::string& note) {
  if (commit != v1::COMMIT_COMMITTED && commit != v1::COMMIT_NOT_COMMITTED) {
    return absl::InvalidArgumentError("commit must be COMMIT_COMMITTED or COMMIT_NOT_COMMITTED");
  }
  RETURN_IF_ERROR(CheckRemark("note", note));
  v1::Resolution resolution;
  resolution.set_commit(commit);
  resolution.set_resolver(author.name);
  *resolution.mutable_time() = ToProto(absl::Now());
  resolution.set_note(note);
  return resolution;
}

absl::StatusOr<v1::Session> Resolve(sql::Connection& db, const Author& author,
                                    const std::string& name, const v1::Resolution& resolution) {
  ASSIGN_OR_RETURN(StoredSession stored, OpenSession(db, MakeKey(author.tenant, name)));
  v1::Session& session = stored.session;
  if (session.result().commit() != v1::COMMIT_IN_DOUBT) {
    return WithReason(
        absl::FailedPreconditionError(name + " did not end in doubt. Nothing was done"),
        reasons::kNotInDoubt);
  }
  if (!session.retried_by().empty()) {
    return WithReason(absl::FailedPreconditionError(
                          absl::StrCat(name, " has been retried as ", session.retried_by(),
                                       ", so its resolution stands. Nothing was done")),
                      reasons::kAlreadyRetried);
  }
  *session.mutable_resolution() = resolution;
  RETURN_IF_ERROR(SettleBusinessKey(db, author.tenant, session));
  RETURN_IF_ERROR(SaveSession(db, stored));
  v1::LedgerEntry entry;
  entry.set_session(name);
  *entry.mutable_session_resolved() = resolution;
  RETURN_IF_ERROR(AddToLedger(db, author, entry).status());
  return session;
}

}  // namespace

absl::StatusOr<v1::Session> ResolveSession(sql::Connection& db, const Author& author,
                                           const v1::ResolveSessionRequest& request) {
  ASSIGN_OR_RETURN(const v1::Resolution resolution,
                   MakeResolution(author, request.commit(), request.note()));
  const auto resolve = [&](v1::RequestAnswer& answer) -> absl::Status {
    ASSIGN_OR_RETURN(*answer.mutable_resolve_session(),
                     Resolve(db, author, request.name(), resolution));
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const auto answer, AnswerOnce(db, author.tenant, request, resolve));
  return answer.resolve_session();
}

absl::StatusOr<v1::ResolveSessionsResponse> ResolveSessions(
    sql::Connection& db, const Author& author, const v1::ResolveSessionsRequest& request) {
  ASSIGN_OR_RETURN(const v1::Resolution resolution,
                   MakeResolution(author, request.commit(), request.note()));
  v1::SessionFilter narrowing = request.filter();
  narrowing.clear_in_doubt();
  narrowing.clear_unretried();
  narrowing.clear_states();
  if (narrowing.ByteSizeLong() == 0) {
    return absl::InvalidArgumentError(
        "the filter must narrow the review list, by a time or a label for example, so that it "
        "covers only sessions that somebody has looked into");
  }
  v1::SessionFilter filter = request.filter();
  filter.set_in_doubt(true);
  const auto resolve = [&](v1::RequestAnswer& answer) -> absl::Status {
    // Before the search, so that nobody's resolution of a moment ago is overwritten.
    RETURN_IF_ERROR(Acquire(db, Lock::kTenant, author.tenant));
    ASSIGN_OR_RETURN(const Selection selection,
                     SelectSessions(db, author.tenant, filter, request.page_token()));
    v1::ResolveSessionsResponse& response = *answer.mutable_resolve_sessions();
    for (const std::string& name : selection.names) {
      RETURN_IF_ERROR(Resolve(db, author, name, resolution).status());
      response.add_sessions(name);
    }
    response.set_next_page_token(selection.next_page_token);
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const auto answer, AnswerOnce(db, author.tenant, request, resolve));
  return answer.resolve_sessions();
}

}  // namespace steadyhand::recorder
