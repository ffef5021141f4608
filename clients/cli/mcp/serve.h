#pragma once

#include <string>

#include <absl/status/status.h>

#include "clients/cli/options.h"
#include "clients/cli/spec.h"
#include "services/local/stack/stack.h"

namespace steadyhand::cli::mcp {

struct Options {
  // What holds for every session that the client gets.
  SpecFlags spec;
  Location location;
  // Starts a stack on the first call, by `stack`, instead.
  bool local = false;
  // A task must not queue behind the client's own desktop.
  local::Stack::Options stack = {.executors = 2};
  // "desktop" or "tasks". Empty: the tools for both.
  std::string only;
  // Below the minute after which many clients give a call up.
  absl::Duration wait = absl::Seconds(45);
  std::string version;
};

// `steadyhand mcp`: serves one client until it goes or a signal comes, and then ends its sessions.
absl::Status Serve(const Options& options);

}  // namespace steadyhand::cli::mcp
