#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

// What several commands' flags have in common.
namespace steadyhand::cli {

// How to find the services: in the folder of a running stack, or else by the environment.
struct Location {
  std::string dir;

  absl::StatusOr<std::string> PlannerAddress() const;
  absl::StatusOr<std::string> RecorderAddress() const;
};

using Labels = std::map<std::string, std::string>;

// From "KEY=VALUE" each.
absl::StatusOr<Labels> ParseLabels(const std::vector<std::string>& pairs);
// "KEY=VALUE" each, in order and printable.
std::string FormatLabels(const Labels& labels);

// From "sessions/ID", or the ID alone.
absl::StatusOr<std::string> ParseSessionName(const std::string& text);

// The user's own id, or else a new one.
std::string RequestIdOr(const std::string& given);

// How long a watch goes on trying to reach a planner.
inline constexpr absl::Duration kDefaultReconnectTime = absl::Minutes(3);

enum class ExitCode : uint8_t { kSucceeded = 0, kFailed = 1, kBadInput = 2, kUnreachable = 3 };

ExitCode ExitCodeOf(const absl::Status& status);

}  // namespace steadyhand::cli
