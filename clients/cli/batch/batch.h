#pragma once

#include <string>
#include <vector>

#include "clients/cli/options.h"
#include "clients/cli/spec.h"

namespace steadyhand::cli::batch {

struct Options {
  // The rows. "-" is standard input.
  std::string file;
  std::string encoding;
  std::string name;
  // Columns. Without keys, all that the spec uses are the key.
  std::vector<std::string> keys;
  std::vector<std::string> may_be_empty;
  SpecFlags spec;
  Location location;
  std::string results;
  int parallel = 4;
  absl::Duration reconnect_time = kDefaultReconnectTime;
  bool retry_failed = false;
  bool accept_changes = false;
  bool dry_run = false;
};

// `steadyhand batch`.
absl::StatusOr<ExitCode> Run(Options options);

}  // namespace steadyhand::cli::batch
