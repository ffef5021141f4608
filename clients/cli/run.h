#pragma once

#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "clients/cli/interrupts.h"
#include "clients/cli/options.h"
#include "clients/cli/spec.h"
#include "services/local/stack/stack.h"

namespace steadyhand::v1 {
class Session;
}

namespace steadyhand::cli {

struct RunOptions {
  SpecFlags spec;
  Location location;
  // Starts a stack for this run, by `stack`, instead.
  bool local = false;
  local::Stack::Options stack;
  // Keeps that stack and its console up after the session, until an interrupt.
  bool keep = false;
  std::string request_id;
  // Folders for the session's frames and outputs, if they are wanted.
  std::string screenshots;
  std::string outputs;
  absl::Duration reconnect_time = kDefaultReconnectTime;
  bool json = false;
  bool dry_run = false;
};

// For a dry run: a line of proto JSON, without the values of secrets, cookies and headers.
absl::Status PrintWithoutSecrets(v1::SessionSpec spec);

// `steadyhand run`.
absl::StatusOr<ExitCode> Run(const RunOptions& options);

// Runs `spec`, in place of `options.spec`, and has `report` tell how the session ended. An
// interrupt cancels it.
absl::StatusOr<ExitCode> RunSession(
    const v1::SessionSpec& spec, const RunOptions& options, const Interrupts& interrupts,
    absl::FunctionRef<absl::StatusOr<ExitCode>(const v1::Session&)> report);

}  // namespace steadyhand::cli
