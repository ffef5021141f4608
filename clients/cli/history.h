#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "clients/cli/options.h"

// The commands that read the record.
namespace steadyhand::cli {

struct HistoryOptions {
  Location location;
  // Reads what `run --local` kept, or the folder in `location` even if its stack has stopped.
  bool local = false;
  bool json = false;
};

// `steadyhand sessions`: the newest `limit` that have all the labels. 0: no limit.
absl::Status ListSessions(const HistoryOptions& options, const std::vector<std::string>& labels,
                          size_t limit);

// `steadyhand history`. Also saves the frames and the outputs, if folders are named for them.
absl::Status ShowHistory(const HistoryOptions& options, const std::string& session,
                         const std::string& screenshots, const std::string& outputs);

}  // namespace steadyhand::cli
