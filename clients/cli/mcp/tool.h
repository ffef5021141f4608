#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/lib/base/wait.h"
#include "services/lib/json/json.h"

namespace steadyhand::cli::mcp {

// One call of a tool.
struct Call {
  // An object.
  Json arguments;
  // By `SteadyNow`: when to answer, finished or not.
  absl::Time deadline;
  // Requested if the client gives the call up, and so does not use its answer. That can come just
  // after the answer, but comes before the client's next call.
  std::stop_token stop;
  // For one thread at a time, and only until the tool returns.
  std::function<void(const std::string& message)> progress;

  absl::Duration TimeLeft() const { return deadline - SteadyNow(); }
};

struct Result {
  std::string text;
  std::string png;
  bool is_error = false;
  // Null, or an object.
  Json structured;
};

struct Tool {
  // As `tools/list` gives it.
  Json declaration;
  // An error becomes a result for the model to read.
  std::function<absl::StatusOr<Result>(const Call&)> run;
  // The calls of all such tools run one after another, in the order of their arrival.
  bool in_order = false;
};

}  // namespace steadyhand::cli::mcp
