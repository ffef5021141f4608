#pragma once

#include "services/recorder/store/ledger.h"
#include "steadyhand/v1/retention.pb.h"

// Decides that a session or its images go. That is one short transaction, after which they are out
// of the record and the ledger says so. `PurgeSome` then deletes the bulk.
namespace steadyhand::recorder {

// `Recorder.DeleteSession`.
absl::StatusOr<v1::DeleteSessionResponse> DeleteSession(sql::Connection& db, const Author& author,
                                                        const v1::DeleteSessionRequest& request);

// Does so for a few of the sessions that are past their retention. Returns whether any were.
absl::StatusOr<bool> ExpireSome(sql::Connection& db, const evidence::SigningKey& key);

}  // namespace steadyhand::recorder
