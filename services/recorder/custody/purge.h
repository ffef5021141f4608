#pragma once

#include "services/recorder/sql/connection.h"

// Deletes what is no longer part of the record, one small batch a call. Each returns whether it
// found something to do. UNAVAILABLE can mean that a session is taking up one of the blobs again.
namespace steadyhand::recorder {

// Of the sessions in `purges`.
absl::StatusOr<bool> PurgeSome(sql::Connection& db);

// Of the uploads whose time is up. One that a session has named stays as that session's.
absl::StatusOr<bool> ExpireUploads(sql::Connection& db);

}  // namespace steadyhand::recorder
