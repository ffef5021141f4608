#pragma once

#include <stop_token>

#include "services/recorder/notice_hub.h"
#include "services/recorder/sql/database.h"

namespace steadyhand::recorder {

// Passes PostgreSQL's notifications to the hub. It replaces a connection
// that breaks or falls silent, and then publishes `everything`. To end it, request the stop and
// close the database.
void RelayNotices(sql::Database& database, NoticeHub& hub, const std::stop_token& stop);

}  // namespace steadyhand::recorder
