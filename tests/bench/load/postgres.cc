#include "services/local/postgres/postgres.h"

#include <iostream>

#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/process/port.h"
#include "tests/bench/load/load.h"

namespace steadyhand::bench {

absl::Status ServePostgres(const std::string& folder) {
  BlockShutdownSignals();
  ASSIGN_OR_RETURN(const local::Postgres postgres, local::Postgres::Prepare({.folder = folder}));
  ASSIGN_OR_RETURN(const int port, process::FreePort());
  process::Command command = postgres.ServerCommand(port);
  // For pgbench's hundred beside the recorder's.
  command.arguments.emplace_back("--max_connections=150");
  command.descriptors[STDERR_FILENO] = STDERR_FILENO;
  ASSIGN_OR_RETURN(process::Child server, process::Child::Start(command));
  RETURN_IF_ERROR(local::AwaitPostgres(port, absl::Minutes(1)));
  std::cout << postgres.Url(port) << ' ' << postgres.Program("").string() << std::endl;
  AwaitShutdownSignal();
  // Its data is thrown away.
  server.Stop(SIGQUIT, absl::Seconds(4));
  return absl::OkStatus();
}

}  // namespace steadyhand::bench
