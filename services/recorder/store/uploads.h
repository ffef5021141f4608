#pragma once

#include <string>

#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.pb.h"

// Blobs that are stored before a session names them.
namespace steadyhand::recorder {

// `Journal.WriteBlob`.
absl::StatusOr<wire::WriteBlobResponse> WriteBlob(sql::Connection& db,
                                                  const wire::WriteBlobRequest& request);

// Makes a blob part of a session's record. BLOB_NOT_FOUND, naming `what`: the tenant lacks it.
absl::Status KeepUpload(sql::Connection& db, const wire::SessionKey& session,
                        const v1::BlobRef& ref, absl::string_view what);
// Does so for a new session's inputs.
absl::Status KeepInputs(sql::Connection& db, const std::string& tenant, const v1::Session& session);

}  // namespace steadyhand::recorder
