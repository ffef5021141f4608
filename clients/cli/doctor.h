#pragma once

#include "clients/cli/findings.h"
#include "clients/cli/options.h"

namespace steadyhand::cli {

struct DoctorOptions {
  Location location;
  // Looks at this machine although the environment names services.
  bool local = false;
  bool json = false;
};

// `steadyhand doctor`: checks the services that the options or the environment name, or else
// whether this machine can run a local stack. It changes nothing, and calls no model.
ExitCode Doctor(const DoctorOptions& options);

// Its two halves.
void CheckMachine(Findings& findings);
void CheckServices(const Location& location, Findings& findings);

}  // namespace steadyhand::cli
