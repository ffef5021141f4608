#include "clients/cli/doctor.h"

#include <iostream>

#include "services/lib/base/environment.h"
#include "services/local/stack/folder.h"

namespace steadyhand::cli {

ExitCode Doctor(const DoctorOptions& options) {
  const bool names_services = !options.location.dir.empty() ||
                              !Variable(local::kPlannerVariable).empty() ||
                              !Variable(local::kRecorderVariable).empty();
  std::ostream nowhere(nullptr);
  std::ostream& story = options.json ? nowhere : std::cout;
  Findings findings(options.json);
  if (names_services && !options.local) {
    story << "Checking the services.\n";
    CheckServices(options.location, findings);
  } else {
    story << "Checking whether this machine can run a local stack.\n";
    CheckMachine(findings);
  }
  const int problems = findings.problems();
  story << "Found " << problems << (problems == 1 ? " problem.\n" : " problems.\n");
  return problems == 0 ? ExitCode::kSucceeded : ExitCode::kFailed;
}

}  // namespace steadyhand::cli
