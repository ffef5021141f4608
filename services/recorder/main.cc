#include <string>

#include <CLI/CLI.hpp>
#include <absl/strings/ascii.h>

#include "services/lib/auth/traffic_flags.h"
#include "services/lib/base/environment.h"
#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text_file.h"
#include "services/lib/base/wait.h"
#include "services/lib/flags/parse.h"
#include "services/lib/metrics/metrics.h"
#include "services/lib/rpc/library_logs.h"
#include "services/lib/tuning/tuning.h"
#include "services/recorder/serve.h"

namespace steadyhand::recorder {
namespace {

// Never a flag's value, which every user of the machine could read.
absl::StatusOr<std::string> DatabaseUrl(const std::string& file) {
  constexpr size_t kMaxFileBytes = 64 << 10;
  std::string url;
  if (!file.empty()) {
    ASSIGN_OR_RETURN(url, ReadTextFile(file, kMaxFileBytes));
  } else {
    url = Variable("STEADYHAND_DATABASE_URL");
  }
  absl::StripAsciiWhitespace(&url);
  if (url.empty()) {
    return absl::InvalidArgumentError(
        "no database URL: set STEADYHAND_DATABASE_URL, or put one in --database-url-file");
  }
  return url;
}

absl::Status Run(Options options, const std::string& url_file, const std::string& metrics_listen) {
  ASSIGN_OR_RETURN(options.database_url, DatabaseUrl(url_file));
  RETURN_IF_ERROR(metrics::Serve(metrics_listen));
  return Serve(options);
}

int Main(int argc, char** argv) {
  Options options;
  std::string url_file;
  std::string metrics_listen;
  CLI::App app("Keeps Steadyhand's history and queue in PostgreSQL.", "steadyhand-recorder");
  app.option_defaults()->always_capture_default();
  app.add_option("--listen", options.listen, "HOST:PORT of the Recorder and Keys APIs");
  app.add_option("--journal-listen", options.journal_listen, "HOST:PORT of the planners' Journal");
  app.add_option("--health-listen", options.health_listen, "HOST:PORT for probes, in plaintext");
  CLI::Option* tls_dir =
      app.add_option("--tls-dir", options.tls_dir,
                     "A folder with tls.crt, tls.key and ca.crt. Turns on mutual TLS and API keys")
          ->check(CLI::ExistingDirectory);
  app.add_option("--public-tls-dir", options.public_tls_dir,
                 "A folder with tls.crt and tls.key for --listen")
      ->check(CLI::ExistingDirectory);
  app.add_option("--bootstrap-key-file", options.bootstrap_key_file,
                 "A file with 32 or more random characters: a key that has every role")
      ->check(CLI::ExistingFile)
      ->needs(tls_dir);
  app.add_option("--signing-key-file", options.signing_key_file,
                 "A PEM file with the Ed25519 private key that signs the ledger and exports")
      ->check(CLI::ExistingFile);
  app.add_flag("--allow-insecure", options.allow_insecure,
               "Listen beyond loopback without TLS or without authentication");
  app.add_option("--database-url-file", url_file,
                 "A file with PostgreSQL's URL, instead of STEADYHAND_DATABASE_URL")
      ->check(CLI::ExistingFile);
  app.add_option("--database-connections", options.database_connections,
                 "The size of the connection pool")
      ->check(CLI::Range(1, 1000));
  auth::AddTrafficFlags(app, options.traffic);
  app.add_option("--metrics-listen", metrics_listen, metrics::kListenHelp);
  if (const auto code = ParseFlags(app, argc, argv)) return *code;

  BlockShutdownSignals();
  rpc::CaptureLibraryLogs();
  const absl::Status status = Run(options, url_file, metrics_listen);
  if (status.ok()) return 0;
  LogError("the recorder cannot run", {{"error", status.message()}});
  return absl::IsInvalidArgument(status) ? 2 : 1;
}

}  // namespace
}  // namespace steadyhand::recorder

int main(int argc, char** argv) {
  steadyhand::TuneForScreenshots();
  return steadyhand::recorder::Main(argc, argv);
}
