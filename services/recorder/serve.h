#pragma once

#include <string>

#include <absl/status/status.h>

#include "services/lib/auth/traffic.h"
#include "services/recorder/store/schema.h"

namespace steadyhand::recorder {

struct Options {
  // HOST:PORT of the public services, and of the planners' `Journal`.
  std::string listen = "127.0.0.1:7402";
  std::string journal_listen = "127.0.0.1:7403";
  // HOST:PORT for probes, if any.
  std::string health_listen;
  // The recorder's identity. With it, the Journal needs a planner's certificate, and the public
  // services an API key.
  std::string tls_dir;
  std::string public_tls_dir;
  std::string bootstrap_key_file;
  // The private key for the ledger. Without one, a key is made that lasts as long as the process.
  std::string signing_key_file;
  // Permits addresses that are not loopback without those.
  bool allow_insecure = false;
  auth::TrafficLimits traffic;
  std::string database_url;
  // The size of the pool. One more connection listens for notices.
  int database_connections = 16;
  Migrations migrations = BuiltInMigrations();
};

// Runs a recorder until SIGTERM or SIGINT, which the caller has blocked. It outlasts any absence of
// PostgreSQL, and fails only on bad options or a schema that it cannot use.
absl::Status Serve(const Options& options);

}  // namespace steadyhand::recorder
