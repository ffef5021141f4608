#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "clients/cli/recorders.h"

// The commands that read the record.
namespace steadyhand::cli {

// What is empty or 0 here leaves no session out.
struct SessionFilter {
  // All of these, as KEY=VALUE.
  std::vector<std::string> labels;
  // Any of these.
  std::vector<std::string> states;
  std::string creator;
  // The newest so many.
  size_t limit = 0;
};

// `steadyhand sessions`.
absl::Status ListSessions(const HistoryOptions& options, const SessionFilter& filter);

// `steadyhand history`. Also saves the frames and the outputs, if folders are named for them.
absl::Status ShowHistory(const HistoryOptions& options, const std::string& session,
                         const std::string& screenshots, const std::string& outputs);

// One of the two numbers is given.
struct ExchangeOptions {
  int step = 0;
  int64_t sequence = 0;
  std::string folder;
};

// `steadyhand exchange`.
absl::Status SaveExchange(const HistoryOptions& options, const std::string& session,
                          const ExchangeOptions& exchange);

}  // namespace steadyhand::cli
