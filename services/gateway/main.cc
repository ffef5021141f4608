#include <cstdlib>
#include <iostream>
#include <string>

#include <CLI/CLI.hpp>

#include "services/gateway/openapi/document.h"
#include "services/gateway/serve.h"
#include "services/lib/base/log.h"
#include "services/lib/base/wait.h"
#include "services/lib/flags/parse.h"
#include "services/lib/metrics/metrics.h"
#include "services/lib/rpc/library_logs.h"

namespace steadyhand::gateway {
namespace {

int Main(int argc, char** argv) {
  Options options{.version = STEADYHAND_VERSION};
  std::string metrics_listen;
  CLI::App app("Serves Steadyhand's APIs as HTTP and JSON, and its web console.",
               "steadyhand-gateway");
  app.add_flag_callback(
      "--print-openapi",
      [] {
        std::cout << OpenApiDocument(STEADYHAND_VERSION);
        throw CLI::Success();
      },
      "Print the OpenAPI file and exit");
  app.add_option("--listen", options.listen, "HOST:PORT for HTTP")->capture_default_str();
  app.add_option("--planner", options.planner, "HOST:PORT of the Planner API")->required();
  app.add_option("--recorder", options.recorder, "HOST:PORT of the Recorder and Keys APIs")
      ->required();
  app.option_defaults()->always_capture_default();
  app.add_option("--tls-dir", options.tls_dir,
                 "A folder with ca.crt. Turns on TLS towards the planner and the recorder")
      ->check(CLI::ExistingDirectory);
  app.add_option("--public-tls-dir", options.public_tls_dir,
                 "A folder with tls.crt and tls.key for --listen")
      ->check(CLI::ExistingDirectory);
  app.add_flag("--allow-insecure", options.allow_insecure,
               "Listen or dial beyond loopback without TLS");
  app.add_option("--allowed-host", options.allowed_hosts,
                 "A DNS name under which it answers; may be repeated. Default: any, or on "
                 "loopback only localhost");
  app.add_option("--max-streams", options.max_streams, "Streams and calls that wait, open at once")
      ->check(CLI::Range(1, 10'000));
  app.add_option("--max-calls", options.max_calls,
                 "Other calls that may be open at once. The controls get as many again")
      ->check(CLI::Range(1, 10'000));
  app.add_option("--ticket-seconds", options.ticket_seconds, "How long a sign-in link works")
      ->check(CLI::Range(1, 3600));
  app.add_option("--metrics-listen", metrics_listen, metrics::kListenHelp);
  if (const auto code = ParseFlags(app, argc, argv)) return *code;
  if (const char* folder = std::getenv("STEADYHAND_CONSOLE_DIR")) options.console_dir = folder;

  BlockShutdownSignals();
  rpc::CaptureLibraryLogs();
  absl::Status status = metrics::Serve(metrics_listen);
  if (status.ok()) status = Serve(options);
  LogError("the gateway cannot run", {{"error", status.message()}});
  return absl::IsInvalidArgument(status) ? 2 : 1;
}

}  // namespace
}  // namespace steadyhand::gateway

int main(int argc, char** argv) { return steadyhand::gateway::Main(argc, argv); }
