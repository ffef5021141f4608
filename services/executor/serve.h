#pragma once

#include <absl/status/status.h>

#include "services/executor/lease/executor.h"
#include "services/lib/rpc/server.h"

namespace steadyhand::executor {

// Serves the Executor API and keeps the executor's time. Returns when the lease has ended after
// SIGTERM, or at once after SIGINT. Call BlockShutdownSignals first.
absl::Status Serve(Executor& executor, const rpc::Server::Options& options);

}  // namespace steadyhand::executor
