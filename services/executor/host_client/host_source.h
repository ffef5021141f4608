#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include <absl/status/statusor.h>

#include "services/executor/host_client/host_client.h"
#include "services/lib/base/unique_fd.h"

namespace steadyhand::executor {

// Where connections to desktop hosts come from, one after the other. Not thread-safe.
class HostSource {
 public:
  virtual ~HostSource() = default;

  // A socket to a new host. Close the last one first.
  virtual absl::StatusOr<UniqueFd> Connect(const std::stop_token& stop) = 0;
  // Whether a host may send the executor to this display.
  virtual bool Allows(const std::string& display) const;
};

// Starts each host as a child.
std::unique_ptr<HostSource> SpawnHosts(HostOptions options);

// Waits for each host at a Unix socket, which exists only while none is connected.
absl::StatusOr<std::unique_ptr<HostSource>> ListenForHosts(const std::filesystem::path& socket);

}  // namespace steadyhand::executor
