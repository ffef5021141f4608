#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "clients/cli/options.h"

// The commands that ask the planner about sessions that exist, and about its queue.
namespace steadyhand::cli {

struct ControlOptions {
  Location location;
  // One session, or else those that `pool` and `labels` pick.
  std::string session;
  std::string pool;
  std::vector<std::string> labels;
  std::string reason;
  std::string request_id;
  // A message, or a response with the fields that follow.
  std::string text;
  int64_t wait_id = 0;
  bool yes = false;
  bool no = false;
  std::vector<std::string> goals;
  std::string response_file;
  int after_failures = 0;
  bool disarm = false;
  absl::Duration reconnect_time = kDefaultReconnectTime;
  bool json = false;
};

absl::Status GetSession(const ControlOptions& options);
absl::StatusOr<ExitCode> WatchSession(const ControlOptions& options);
absl::Status Respond(const ControlOptions& options);
absl::Status SendMessage(const ControlOptions& options);
absl::Status CancelSessions(const ControlOptions& options);
absl::Status PauseQueue(const ControlOptions& options);
absl::Status ResumeQueue(const ControlOptions& options);
absl::Status ListBrakes(const ControlOptions& options);
absl::Status ListPools(const ControlOptions& options);
absl::Status LookUpRequest(const ControlOptions& options);

}  // namespace steadyhand::cli
