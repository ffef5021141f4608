#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "clients/cli/connection.h"
#include "clients/cli/mcp/serve.h"
#include "clients/cli/mcp/tool.h"

namespace steadyhand::cli::mcp {

// The services behind the tools. Nothing is started or dialled before the first session, since
// clients start a server just to ask what it is. Thread-safe.
class Backend {
 public:
  explicit Backend(const Options& options);

  // Returns the session's name. It gets a label that marks it as this server's.
  absl::StatusOr<std::string> Create(v1::SessionSpec spec, const std::string& request_id,
                                     const Call& call);
  // NOT_FOUND unless this server created it.
  absl::StatusOr<v1::Session> Find(const std::string& name, const Call& call);
  // Goes ahead whether or not the call is given up.
  absl::Status Cancel(const std::string& name, const std::string& reason) const;
  // Cancels all of this server's, also any whose creation had no answer.
  absl::Status EndSessions();

  // Only once `Create` or `Find` has succeeded.
  const Planner& planner() const { return *planner_; }
  // What a model is to do about a wait that is not its own to end.
  std::string AskForAPerson(const std::string& name) const;

 private:
  absl::Status Connect(const std::stop_token& stop);

  const Options& options_;
  const std::string label_;
  std::mutex mutex_;
  std::unique_ptr<local::Stack> stack_;
  // These two are fixed once there is a planner.
  Location location_;
  std::optional<Planner> planner_;
  std::vector<std::string> sessions_;
};

}  // namespace steadyhand::cli::mcp
