#pragma once

#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.pb.h"

namespace steadyhand::recorder {

using RequestWork = absl::FunctionRef<absl::Status(v1::RequestAnswer& answer)>;

// Does `work`, in a transaction, unless the tenant has used this id. Returns the first answer.
absl::StatusOr<v1::RequestAnswer> AnswerOnce(sql::Connection& db, const std::string& tenant,
                                             const std::string& id, const std::string& digest,
                                             RequestWork work);

// The `Journal` calls of the same names.
absl::StatusOr<v1::RequestAnswer> Submit(sql::Connection& db, const wire::SubmitRequest& request);
absl::StatusOr<v1::RequestAnswer> FindAnswer(sql::Connection& db,
                                             const wire::FindAnswerRequest& request);

}  // namespace steadyhand::recorder
