#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/lib/base/unique_fd.h"
#include "services/lib/process/child.h"

namespace steadyhand::local {

// A private PostgreSQL whose data is in one folder. Root runs it as an unprivileged user, who need
// not be able to reach that folder by its path.
class Postgres {
 public:
  struct Options {
    // Made if it is missing.
    std::filesystem::path folder;
    // Off, a crash of the machine may corrupt the data. Only for tests.
    bool fsync = true;
  };

  // The signal that shuts the server down cleanly without waiting for its clients.
  static constexpr int kStopSignal = SIGINT;

  // Creates the database unless the folder has one. An interrupted call does no harm.
  static absl::StatusOr<Postgres> Prepare(const Options& options);

  // Runs the server in the foreground on 127.0.0.1, logging to standard error. It first waits for
  // what is left of a killed server to go. Usable any number of times while this object lives.
  process::Command ServerCommand(int port) const;

  // The connection URL, with the password, of the server or of a proxy on that loopback port.
  std::string Url(int port) const;

  // The path of a program of the same version, such as "psql".
  std::filesystem::path Program(const std::string& name) const { return programs_ / name; }

 private:
  Postgres() = default;

  absl::Status Initialize(const std::filesystem::path& home) const;
  process::Command AsOwner(std::vector<std::string> arguments) const;

  std::filesystem::path programs_;
  // The folder that belongs to the server's user.
  UniqueFd home_;
  std::optional<process::User> user_;
  std::string password_;
  bool fsync_ = true;
};

// Waits until the PostgreSQL on that loopback port takes connections, or DEADLINE_EXCEEDED.
absl::Status AwaitPostgres(int port, absl::Duration timeout);

}  // namespace steadyhand::local
