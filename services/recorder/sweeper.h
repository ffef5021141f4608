#pragma once

#include <stop_token>

#include "services/recorder/sql/database.h"

namespace steadyhand::recorder {

// Deletes expired uploads, now and every few minutes, until `stop`.
void SweepUploads(sql::Database& database, const std::stop_token& stop);

}  // namespace steadyhand::recorder
