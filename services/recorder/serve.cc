#include "services/recorder/serve.h"

#include <unistd.h>

#include <csignal>
#include <thread>

#include <absl/strings/str_cat.h>

#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text_file.h"
#include "services/lib/base/wait.h"
#include "services/lib/rpc/credentials.h"
#include "services/lib/rpc/limits.h"
#include "services/lib/rpc/server.h"
#include "services/recorder/key_finder.h"
#include "services/recorder/listener.h"
#include "services/recorder/services.h"
#include "services/recorder/sql/settings.h"
#include "services/recorder/sweeper.h"

namespace steadyhand::recorder {
namespace {

absl::Status AwaitSchema(sql::Database& database, const Migrations& migrations,
                         const std::stop_token& stop) {
  absl::Status logged;
  do {
    const auto db = database.Connect();
    absl::Status status = db.ok() ? Migrate(**db, migrations) : db.status();
    if (!absl::IsUnavailable(status)) return status;
    if (status != logged) LogWarning("waiting for PostgreSQL", {{"error", status.message()}});
    logged = std::move(status);
  } while (Pause(sql::kReconnectPause, stop));
  return absl::CancelledError();
}

absl::StatusOr<evidence::SigningKey> LoadSigningKey(const std::string& file) {
  if (file.empty()) {
    LogWarning(
        "there is no --signing-key-file, so the ledger is signed with a key that no auditor holds");
    return evidence::SigningKey::Generate();
  }
  ASSIGN_OR_RETURN(const std::string pem, ReadTextFile(file, 1 << 16));
  absl::StatusOr<evidence::SigningKey> key = evidence::SigningKey::FromPem(pem);
  if (!key.ok()) return Annotate(key.status(), file);
  LogInfo("signing the ledger", {{"key_id", key->id()}});
  return key;
}

// The two listening ports.
struct Servers {
  void SetServing(bool serving) const {
    recorder->SetServing(serving);
    journal->SetServing(serving);
  }

  std::unique_ptr<rpc::Server> recorder;
  std::unique_ptr<rpc::Server> journal;
};

absl::StatusOr<std::unique_ptr<rpc::Server>> StartNotServing(
    const rpc::Server::Options& options, const std::vector<grpc::Service*>& services) {
  ASSIGN_OR_RETURN(std::unique_ptr<rpc::Server> server, rpc::Server::Start(options, services));
  server->SetServing(false);
  LogInfo("listening", {{"service", options.is_public ? "Recorder" : "Journal"},
                        {"port", absl::StrCat(server->port())}});
  return server;
}

}  // namespace

absl::Status Serve(const Options& options) {
  ASSIGN_OR_RETURN(const std::string connection, sql::ConnectionString(options.database_url));
  sql::Database database(connection, options.database_connections);
  NoticeHub hub;
  RETURN_IF_ERROR(rpc::CheckIdentity(options.tls_dir, rpc::kRecorderIdentity));
  ASSIGN_OR_RETURN(const auth::FindKey find_key,
                   MakeKeyFinder(database, options.bootstrap_key_file));
  auth::Gate gate(options.tls_dir.empty() ? nullptr : find_key, {}, options.traffic);
  ASSIGN_OR_RETURN(const evidence::SigningKey signing_key,
                   LoadSigningKey(options.signing_key_file));
  Doorbell sweep_wanted;
  const Backing backing{database, hub, signing_key, sweep_wanted};
  const auto recorder = MakeRecorderService(backing, gate);
  const auto keys = MakeKeysService(backing, gate);
  const auto journal = MakeJournalService(backing, find_key);
  Servers servers;
  ASSIGN_OR_RETURN(servers.recorder, StartNotServing({.address = options.listen,
                                                      .is_public = true,
                                                      .allow_insecure = options.allow_insecure,
                                                      .tls_dir = options.public_tls_dir,
                                                      .checks_keys = gate.checks_keys(),
                                                      .max_threads = options.traffic.Threads(),
                                                      .health_address = options.health_listen},
                                                     {recorder.get(), keys.get()}));
  ASSIGN_OR_RETURN(servers.journal, StartNotServing({.address = options.journal_listen,
                                                     .allow_insecure = options.allow_insecure,
                                                     .tls_dir = options.tls_dir},
                                                    {journal.get()}));
  absl::Status schema;
  std::jthread background([&](const std::stop_token& stop) {
    schema = AwaitSchema(database, options.migrations, stop);
    if (!schema.ok()) {
      kill(getpid(), SIGTERM);
      return;
    }
    database.Open();
    servers.SetServing(true);
    const std::jthread sweeper([&] { Sweep(backing, stop); });
    RelayNotices(database, hub, stop);
  });

  AwaitShutdownSignal();
  background.request_stop();
  servers.SetServing(false);
  hub.Close();
  database.Close(rpc::kShutdownGrace);
  background.join();
  return absl::IsCancelled(schema) ? absl::OkStatus() : schema;
}

}  // namespace steadyhand::recorder
