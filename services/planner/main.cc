#include <functional>

#include <CLI/CLI.hpp>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/auth/traffic_flags.h"
#include "services/lib/base/environment.h"
#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/config/proto_file.h"
#include "services/lib/flags/parse.h"
#include "services/lib/metrics/metrics.h"
#include "services/lib/rpc/credentials.h"
#include "services/lib/rpc/library_logs.h"
#include "services/lib/rpc/server.h"
#include "services/lib/tuning/tuning.h"
#include "services/planner/api/services.h"
#include "services/planner/dispatch/dispatcher.h"
#include "services/planner/dispatch/session_metrics.h"
#include "services/planner/pool/resolve.h"
#include "services/planner/scaling/scaler.h"
#include "services/planner/secrets/sealer.h"
#include "services/planner/webhooks/courier.h"

namespace steadyhand::planner {
namespace {

struct Flags {
  std::string listen = "127.0.0.1:7410";
  std::string relay_listen = "127.0.0.1:0";
  std::string relay_address;
  std::string journal;
  std::string config;
  std::string sealing_key_file;
  std::vector<std::string> pools;
  std::string metrics_listen;
  Scaler::Options scaler;
  std::string health_listen;
  std::string tls_dir;
  std::string public_tls_dir;
  bool allow_insecure = false;
  auth::TrafficLimits traffic;
};

absl::StatusOr<Settings> LoadSettings(const Flags& flags) {
  wire::PlannerConfig config;
  if (!flags.config.empty()) RETURN_IF_ERROR(config::ReadProtoFile(flags.config, config));
  // Pools from flags go first, so that the first of them is the default.
  google::protobuf::RepeatedPtrField<wire::PoolConfig> pools;
  for (const std::string& flag : flags.pools) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(flag, absl::MaxSplits('=', 1));
    wire::PoolConfig& pool = *pools.Add();
    pool.set_name(parts.first);
    for (const absl::string_view address : absl::StrSplit(parts.second, ',')) {
      pool.add_executors(std::string(address));
    }
  }
  pools.MergeFrom(config.pools());
  config.mutable_pools()->Swap(&pools);
  wire::SecretsConfig& secrets = *config.mutable_secrets();
  if (secrets.sealing_key_file().empty()) secrets.set_sealing_key_file(flags.sealing_key_file);
  if (!secrets.sealing_key_file().empty()) {
    RETURN_IF_ERROR(Sealer::Load(secrets.sealing_key_file()).status());
  }
  return Settings::From(std::move(config), Variable);
}

// What this planner shows to each kind of service, and expects of it.
struct Peers {
  rpc::Credentials recorders;
  rpc::Credentials executors;
  rpc::Credentials planners;
};

absl::StatusOr<Peers> LoadPeers(const std::string& tls_dir) {
  RETURN_IF_ERROR(rpc::CheckIdentity(tls_dir, rpc::kPlannerIdentity));
  Peers peers;
  ASSIGN_OR_RETURN(peers.recorders, rpc::ServiceCredentials(tls_dir, rpc::kRecorderIdentity));
  ASSIGN_OR_RETURN(peers.executors, rpc::ServiceCredentials(tls_dir, rpc::kExecutorIdentity));
  ASSIGN_OR_RETURN(peers.planners, rpc::ServiceCredentials(tls_dir, rpc::kPlannerIdentity));
  return peers;
}

absl::Status Serve(const Flags& flags) {
  ASSIGN_OR_RETURN(const Settings settings, LoadSettings(flags));
  const Providers providers(settings.config, Variable);
  ASSIGN_OR_RETURN(const Peers peers, LoadPeers(flags.tls_dir));
  Doorbell work;
  Journal journal(flags.journal, peers.recorders);
  auth::Gate gate(
      flags.tls_dir.empty() ? auth::FindKey() : std::bind_front(&Journal::FindKey, &journal), {},
      flags.traffic);
  Pools pools(settings.config, ResolveExecutors, [&work] { work.Ring(); }, peers.executors);
  Newsroom newsroom;
  const Surroundings surroundings{settings, journal, pools, providers, newsroom};
  const std::stop_source shutdown;

  Doorbell deliveries;
  ASSIGN_OR_RETURN(const auto courier,
                   Courier::Start(settings.config.webhooks(), journal, deliveries));

  ZeroSessionCounters();
  RETURN_IF_ERROR(metrics::Serve(flags.metrics_listen));
  const bool scales = !flags.scaler.lease.empty();
  std::optional<DemandMonitor> monitor;
  if (scales || !flags.metrics_listen.empty()) monitor.emplace(settings.config, journal, pools);
  std::unique_ptr<Scaler> scaler;
  if (scales) {
    ASSIGN_OR_RETURN(scaler, Scaler::Start(flags.scaler, settings.config, *monitor));
  }

  const auto relay = NewRelayService(newsroom, shutdown.get_token());
  ASSIGN_OR_RETURN(const auto relay_server,
                   rpc::Server::Start({.address = flags.relay_listen,
                                       .allow_insecure = flags.allow_insecure,
                                       .tls_dir = flags.tls_dir},
                                      {relay.get()}));
  const std::string relay_host = flags.relay_listen.substr(0, flags.relay_listen.rfind(':'));
  const std::string address = flags.relay_address.empty()
                                  ? absl::StrCat(relay_host, ":", relay_server->port())
                                  : flags.relay_address;
  const auto service =
      NewPlannerService(surroundings, gate, {address, peers.planners}, shutdown.get_token());
  ASSIGN_OR_RETURN(const auto server, rpc::Server::Start({.address = flags.listen,
                                                          .is_public = true,
                                                          .allow_insecure = flags.allow_insecure,
                                                          .tls_dir = flags.public_tls_dir,
                                                          .checks_keys = gate.checks_keys(),
                                                          .max_threads = flags.traffic.Threads(),
                                                          .health_address = flags.health_listen},
                                                         {service.get()}));
  server->SetServing(false);
  LogInfo("listening", {{"port", absl::StrCat(server->port())}, {"relay", address}});

  const Dispatcher dispatcher(surroundings, address, work, deliveries);
  bool signalled = false;
  while (!signalled && !dispatcher.ready())
    signalled = AwaitShutdownSignal(absl::Milliseconds(10)) != 0;
  if (!signalled) {
    server->SetServing(true);
    AwaitShutdownSignal();
  }
  LogInfo("handing sessions over");
  server->SetServing(false);
  shutdown.request_stop();
  return absl::OkStatus();
}

}  // namespace
}  // namespace steadyhand::planner

int main(int argc, char** argv) try {
  steadyhand::BlockShutdownSignals();
  steadyhand::TuneForScreenshots();
  steadyhand::rpc::CaptureLibraryLogs();
  steadyhand::planner::Flags flags;
  CLI::App app("Runs sessions: asks the model, drives executors, and records every event.",
               "steadyhand-planner");
  app.footer(
      "Model keys come from ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, the clouds' usual "
      "variables, or the configuration. See docs/models.md.");
  app.add_option("--listen", flags.listen, "HOST:PORT of the Planner API")->capture_default_str();
  app.add_option("--relay-listen", flags.relay_listen, "HOST:PORT for other planners")
      ->capture_default_str();
  app.add_option("--relay-address", flags.relay_address, "Where they reach it, if that differs");
  app.add_option("--journal", flags.journal, "HOST:PORT of the recorders' Journal")->required();
  app.add_option("--pool", flags.pools, "NAME=HOST:PORT,... of executors; may be repeated");
  app.add_option("--config", flags.config, "A YAML or JSON file of models, pools and limits");
  app.add_option("--sealing-key-file", flags.sealing_key_file,
                 "Seals secrets, unless the configuration names a file");
  app.add_option("--health-listen", flags.health_listen, "HOST:PORT for probes, in plaintext");
  app.add_option("--tls-dir", flags.tls_dir,
                 "A folder with tls.crt, tls.key and ca.crt. Turns on mutual TLS and API keys")
      ->check(CLI::ExistingDirectory);
  app.add_option("--public-tls-dir", flags.public_tls_dir,
                 "A folder with tls.crt and tls.key for --listen")
      ->check(CLI::ExistingDirectory);
  app.add_flag("--allow-insecure", flags.allow_insecure,
               "Listen beyond loopback without TLS or without authentication");
  steadyhand::auth::AddTrafficFlags(app, flags.traffic);
  app.add_option("--metrics-listen", flags.metrics_listen, steadyhand::metrics::kListenHelp);
  app.add_option("--scaler-lease", flags.scaler.lease,
                 "The Kubernetes Lease that elects the planner which scales the pools");
  app.add_option("--service-account-dir", flags.scaler.service_account,
                 "The folder with the token and ca.crt for the Kubernetes API")
      ->capture_default_str();
  if (const auto code = steadyhand::ParseFlags(app, argc, argv)) return *code;
  const absl::Status status = steadyhand::planner::Serve(flags);
  if (status.ok()) return 0;
  steadyhand::LogError("cannot start", {{"error", status.message()}});
  // Apart from a port that cannot be had, every cause is in the flags or in a file that they name.
  return absl::IsUnavailable(status) ? 1 : 2;
} catch (const std::exception& error) {
  steadyhand::LogError("crashed", {{"error", error.what()}});
  return 1;
}
