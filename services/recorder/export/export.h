#pragma once

#include <string>

#include "services/recorder/export/tar_writer.h"
#include "services/recorder/sql/database.h"
#include "services/recorder/store/ledger.h"

namespace steadyhand::recorder {

// `Recorder.ExportSession`. It judges nothing: a record that was tampered with goes out as it is,
// for `steadyhand verify` to find. ABORTED: it was deleted, expired or changed on the way.
absl::Status ExportSession(sql::Database& database, const Author& author,
                           const std::string& session, ByteSink send);

}  // namespace steadyhand::recorder
