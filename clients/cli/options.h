#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/lib/rpc/credentials.h"

// What several commands' flags have in common.
namespace steadyhand::cli {

// A public port, and what to show there.
struct Target {
  std::string address;
  rpc::Credentials credentials;
};

// How to find the services: in the folder of a running stack, or else by the environment. The
// key comes from the same place as the address.
struct Location {
  std::string dir;

  absl::StatusOr<Target> FindPlanner() const;
  absl::StatusOr<Target> FindRecorder() const;
};

using Labels = std::map<std::string, std::string>;

// From "KEY=VALUE" each.
absl::StatusOr<Labels> ParsePairs(absl::string_view flag, const std::vector<std::string>& pairs);
// The same for --label.
absl::StatusOr<Labels> ParseLabels(const std::vector<std::string>& pairs);
// "KEY=VALUE" each, in order and printable.
std::string FormatLabels(const Labels& labels);

// From a time above zero, such as "90d" or "12h".
std::optional<absl::Duration> ParseSpan(absl::string_view text);
// In a form that `ParseSpan` takes.
std::string FormatSpan(absl::Duration span);

// An indented command for a person to paste, which finds the same services.
std::string SuggestCommand(absl::string_view verb, const Location& location,
                           const std::string& session);

// The path of a file that a flag names, where "-" is standard input.
std::string InputPath(const std::string& file);

// From "sessions/ID", or the ID alone.
absl::StatusOr<std::string> ParseSessionName(const std::string& text);

// The user's own id, or else a new one.
std::string RequestIdOr(const std::string& given);

// How long a watch goes on trying to reach a planner.
inline constexpr absl::Duration kDefaultReconnectTime = absl::Minutes(3);

enum class ExitCode : uint8_t {
  kSucceeded = 0,
  kFailed = 1,
  kBadInput = 2,
  kUnreachable = 3,
  // An action was not sent, nor any after it.
  kRefused = 4,
  // Input may have been sent, in whole or in part.
  kInDoubt = 5,
};

// The reason of an error that leaves it in doubt whether a call took effect.
inline constexpr char kUnanswered[] = "UNANSWERED";

ExitCode ExitCodeOf(const absl::Status& status);

}  // namespace steadyhand::cli
