#pragma once

#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "clients/cli/connection.h"
#include "clients/cli/options.h"

// Finds the recorders that a command's flags name.
namespace steadyhand::cli {

struct HistoryOptions {
  Location location;
  // Reads what `run --local` kept, or the folder in `location` even if its stack has stopped.
  bool local = false;
  bool json = false;
};

// Visits each recorder that the options name, until `visit` returns true. There are several only
// with `local`, after runs that overlapped.
absl::Status ForEachRecorder(const HistoryOptions& options,
                             absl::FunctionRef<absl::StatusOr<bool>(const Recorder&)> visit);

// Does `work` on each of them, until it fails.
absl::Status WithEveryRecorder(const HistoryOptions& options,
                               absl::FunctionRef<absl::Status(const Recorder&)> work);

// Whether there cannot be several.
bool HasOneRecorder(const HistoryOptions& options);

// Tries `work` on each recorder, until one does not answer SESSION_NOT_FOUND.
absl::Status WithItsRecorder(const HistoryOptions& options, const std::string& session,
                             absl::FunctionRef<absl::Status(const Recorder&)> work);

}  // namespace steadyhand::cli
