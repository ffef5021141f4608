#include "clients/cli/doctor.h"

#include <iostream>

#include "services/local/stack/folder.h"

namespace steadyhand::cli {

ExitCode Doctor(const DoctorOptions& options) {
  const bool names_services = !options.location.dir.empty() ||
                              !Variable(local::kPlannerVariable).empty() ||
                              !Variable(local::kRecorderVariable).empty();
  Findings findings;
  if (names_services && !options.local) {
    std::cout << "Checking the services.\n";
    CheckServices(options.location, findings);
  } else {
    std::cout << "Checking whether this machine can run a local stack.\n";
    CheckMachine(findings);
  }
  const int problems = findings.problems();
  std::cout << "Found " << problems << (problems == 1 ? " problem.\n" : " problems.\n");
  return problems == 0 ? ExitCode::kSucceeded : ExitCode::kFailed;
}

}  // namespace steadyhand::cli
