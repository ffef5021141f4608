#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "services/recorder/store/new_event.h"
#include "steadyhand/internal/v1/journal.pb.h"

// Checks appends, and works out what they change. Nothing here writes or locks.
namespace steadyhand::recorder {

// A request that is sound in itself.
struct ParsedAppend {
  const wire::AppendRequest* request = nullptr;
  std::vector<NewEvent> events;
  // Every blob that is named or sent.
  NamedBlobs named;
  std::map<std::string, const wire::Blob*> sent;
};

// `request` outlives the result.
absl::StatusOr<ParsedAppend> ParseAppend(const wire::AppendRequest& request);

// A session's row as an append leaves it, and what is stored with that.
struct AppendPlan {
  const ParsedAppend* append = nullptr;
  // Whether an earlier try has stored it all.
  bool done = false;
  // Only what the database lacks.
  std::span<const NewEvent> events;
  std::vector<const wire::Blob*> blobs;

  int64_t id = 0;
  // The plan holds for as long as the log ends here.
  int64_t stored_sequence = 0;
  int64_t added_cost_micros = 0;
  v1::Session summary;
  std::string hash;
  bool leased = false;
  std::string lease_token;
  int min_reader_version = 0;
  bool queue_changed = false;
  // For a session that has started: when it needs a planner even without a desktop on offer.
  absl::Time due_time = absl::InfiniteFuture();
};

// For each append, its plan or why it is refused. `appends` outlive the result.
absl::StatusOr<std::vector<absl::StatusOr<AppendPlan>>> PlanAppends(
    sql::Connection& db, std::span<const ParsedAppend> appends);

}  // namespace steadyhand::recorder
