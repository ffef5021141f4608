#include "services/recorder/serve.h"

#include <unistd.h>

#include <csignal>
#include <thread>

#include <absl/strings/str_cat.h>

#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/rpc/limits.h"
#include "services/lib/rpc/server.h"
#include "services/recorder/listener.h"
#include "services/recorder/services.h"
#include "services/recorder/sql/settings.h"
#include "services/recorder/store/schema.h"

namespace steadyhand::recorder {
namespace {

absl::Status AwaitSchema(sql::Database& database, const std::stop_token& stop) {
  absl::Status logged;
  do {
    const auto db = database.Connect();
    absl::Status status = db.ok() ? Migrate(**db) : db.status();
    if (!absl::IsUnavailable(status)) return status;
    if (status != logged) LogWarning("waiting for PostgreSQL", {{"error", status.message()}});
    logged = std::move(status);
  } while (Pause(sql::kReconnectPause, stop));
  return absl::CancelledError();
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

absl::StatusOr<std::unique_ptr<rpc::Server>> StartNotServing(const rpc::Server::Options& options,
                                                             grpc::Service* service) {
  ASSIGN_OR_RETURN(std::unique_ptr<rpc::Server> server, rpc::Server::Start(options, {service}));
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
  const auto recorder = MakeRecorderService(database, hub);
  const auto journal = MakeJournalService(database, hub);
  Servers servers;
  ASSIGN_OR_RETURN(servers.recorder, StartNotServing({.address = options.listen,
                                                      .is_public = true,
                                                      .allow_insecure = options.allow_insecure},
                                                     recorder.get()));
  ASSIGN_OR_RETURN(servers.journal, StartNotServing({.address = options.journal_listen,
                                                     .allow_insecure = options.allow_insecure},
                                                    journal.get()));
  absl::Status schema;
  std::jthread background([&](const std::stop_token& stop) {
    schema = AwaitSchema(database, stop);
    if (!schema.ok()) {
      kill(getpid(), SIGTERM);
      return;
    }
    database.Open();
    servers.SetServing(true);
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
