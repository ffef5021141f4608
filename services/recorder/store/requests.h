#pragma once

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/session/requests.h"
#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.pb.h"

namespace steadyhand::recorder {

using RequestWork = absl::FunctionRef<absl::Status(v1::RequestAnswer& answer)>;

// Does `work`, in a transaction, unless the tenant has used this id. Returns the first answer.
absl::StatusOr<v1::RequestAnswer> AnswerOnce(sql::Connection& db, const std::string& tenant,
                                             const std::string& id, const std::string& digest,
                                             RequestWork work);

// The same for a public call, whose request may have no id.
template <typename Request>
absl::StatusOr<v1::RequestAnswer> AnswerOnce(sql::Connection& db, const std::string& tenant,
                                             const Request& request, RequestWork work) {
  const std::string& id = request.request_id();
  RETURN_IF_ERROR(CheckRequestId(id));
  return AnswerOnce(db, tenant, id.empty() ? RandomHex(16) : id, DigestOfRequest(request), work);
}

// The `Journal` calls of the same names.
absl::StatusOr<v1::RequestAnswer> Submit(sql::Connection& db, const wire::SubmitRequest& request);
absl::StatusOr<v1::RequestAnswer> FindAnswer(sql::Connection& db,
                                             const wire::FindAnswerRequest& request);

}  // namespace steadyhand::recorder
