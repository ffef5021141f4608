#pragma once

#include "services/recorder/sql/connection.h"

namespace steadyhand::recorder {

// Call before answering a repeat from what is stored. A commit that was waiting for the synchronous
// standby becomes visible when the primary restarts, although the standby may still lack it. Only a
// commit that writes waits for the standby, so this writes an empty message to the log.
inline absl::Status AwaitStandby(sql::Connection& db) {
  return db.Execute(
      "SELECT pg_logical_emit_message(true, 'steadyhand', ''::text) "
      "WHERE current_setting('synchronous_standby_names') <> ''",
      {});
}

}  // namespace steadyhand::recorder
