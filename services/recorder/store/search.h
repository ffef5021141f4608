#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "services/recorder/sql/connection.h"
#include "steadyhand/v1/recorder.pb.h"

// Finds a tenant's sessions by a filter. Newest first means by falling id, which within a tenant is
// the order in which their creations were committed.
namespace steadyhand::recorder {

// The ids of at most `limit` sessions that match, from below `before_id`.
absl::StatusOr<std::vector<int64_t>> FindSessions(sql::Connection& db, const std::string& tenant,
                                                  const v1::SessionFilter& filter, int limit,
                                                  int64_t before_id = INT64_MAX);

// `Recorder.ListSessions`.
absl::StatusOr<v1::ListSessionsResponse> ListSessions(sql::Connection& db,
                                                      const std::string& tenant,
                                                      const v1::ListSessionsRequest& request);

// The sessions on which one call of a bulk change works.
struct Selection {
  std::vector<std::string> names;
  std::string next_page_token;
};

absl::StatusOr<Selection> SelectSessions(sql::Connection& db, const std::string& tenant,
                                         const v1::SessionFilter& filter,
                                         const std::string& page_token);

}  // namespace steadyhand::recorder
