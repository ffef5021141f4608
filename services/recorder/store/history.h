#pragma once

#include <cstdint>
#include <string>

#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.pb.h"
#include "steadyhand/v1/recorder.pb.h"

// Reads the record, as the `Journal` and `Recorder` calls of the same names do.
namespace steadyhand::recorder {

absl::StatusOr<v1::Session> ReadSession(sql::Connection& db, const wire::SessionKey& key);
// From the columns `summary`, with the notes appended, and `spec`.
absl::StatusOr<v1::Session> ToSession(const sql::Row& row);

absl::StatusOr<wire::ReadLogResponse> ReadLog(sql::Connection& db,
                                              const wire::ReadLogRequest& request);
absl::StatusOr<v1::ListEventsResponse> ListEvents(sql::Connection& db, const std::string& tenant,
                                                  const v1::ListEventsRequest& request);

// At most `max_bytes` of a blob from `offset`, with the reference of the whole.
absl::StatusOr<wire::Blob> ReadBlob(sql::Connection& db, const wire::ReadBlobRequest& request,
                                    int64_t offset, int max_bytes);

}  // namespace steadyhand::recorder
