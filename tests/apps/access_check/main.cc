#include <iostream>

#include <CLI/CLI.hpp>

#include "services/lib/base/environment.h"
#include "services/lib/base/status.h"
#include "tests/apps/access_check/checks.h"

namespace steadyhand::access_check {
namespace {

absl::Status Check(const InternalPorts& internal_ports, Tally& tally) {
  PublicPorts ports{Variable("STEADYHAND_PLANNER"), Variable("STEADYHAND_RECORDER")};
  ASSIGN_OR_RETURN(ports.credentials, rpc::CallerCredentials(Variable("STEADYHAND_API_KEY"),
                                                             Variable("STEADYHAND_CA")));
  if (ports.planner.empty() || ports.recorder.empty() || ports.credentials.api_key.empty()) {
    return absl::InvalidArgumentError("a variable is not set; see --help");
  }
  RETURN_IF_ERROR(CheckPublicPorts(ports, tally));
  if (internal_ports.executor_tls_dir.empty()) return absl::OkStatus();
  return CheckInternalPorts(internal_ports, tally);
}

int Main(int argc, char** argv) {
  CLI::App app("Shows that a test deployment refuses whom it should, on every method.");
  app.footer(
      "Set STEADYHAND_PLANNER, STEADYHAND_RECORDER, STEADYHAND_API_KEY (the bootstrap key) and,\n"
      "for TLS, STEADYHAND_CA.");
  InternalPorts ports;
  CLI::Option* tls_dir = app.add_option("--executor-tls-dir", ports.executor_tls_dir,
                                        "Also try this executor's certificate on the next two")
                             ->check(CLI::ExistingDirectory);
  tls_dir->needs(app.add_option("--journal", ports.journal, "HOST:PORT")->needs(tls_dir));
  tls_dir->needs(app.add_option("--executor", ports.executor, "HOST:PORT")->needs(tls_dir));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  }
  Tally tally;
  const absl::Status status = Check(ports, tally);
  if (!status.ok()) {
    std::cout << "Could not finish: " << status.message() << '\n';
    return 1;
  }
  std::cout << tally.checks() << " checks, " << tally.failures() << " failed\n";
  return tally.failures() == 0 ? 0 : 1;
}

}  // namespace
}  // namespace steadyhand::access_check

int main(int argc, char** argv) { return steadyhand::access_check::Main(argc, argv); }
