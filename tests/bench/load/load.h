#pragma once

#include <cstdint>
#include <string>

#include <absl/status/status.h>

// What the benchmarks of the history need in C++. The Python beside this folder runs it.
namespace steadyhand::bench {

inline constexpr char kTenant[] = "default";

// What is stored with a step's events. Each includes the one before.
enum class Blobs { kNone, kModelCalls, kScreenshots };

// Runs PostgreSQL with fsync on until SIGINT. Prints its URL and the folder of its programs.
absl::Status ServePostgres(const std::string& folder);

struct Load {
  // HOST:PORT.
  std::string journal;
  Blobs blobs = Blobs::kNone;
  int sessions = 100;
  int planners = 1;
  double seconds = 3;
};

// Has each session append steps as fast as it can. Prints, as JSON, the appends a second and the
// sizes of the events and blobs of a step's appends.
absl::Status AppendSteps(const Load& load);

// Records one whole session, created a year ago.
absl::Status RecordSession(const Load& load, const std::string& name, int steps);

// Adds a year of sessions, whose events are copies of the first ones of the session `pattern`.
absl::Status FillHistory(const std::string& url, const std::string& pattern, int64_t sessions);

}  // namespace steadyhand::bench
