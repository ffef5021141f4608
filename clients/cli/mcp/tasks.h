#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "clients/cli/mcp/backend.h"
#include "clients/cli/mcp/tool.h"

namespace steadyhand::cli::mcp {

// The tasks that the client hands over, each an autonomous session. Giving up a call that follows
// a task cancels the task. Thread-safe.
class Tasks {
 public:
  Tasks(Backend& backend, v1::SessionSpec spec);

  absl::StatusOr<Result> Run(const Call& call);
  absl::StatusOr<Result> Wait(const Call& call);
  absl::StatusOr<Result> Answer(const Call& call);
  absl::StatusOr<Result> Cancel(const Call& call);

 private:
  // The newest attempt to start a task.
  struct Start {
    std::string request_id;
    // The `Call::stop` of the newest call that tells the client of its session.
    std::optional<std::stop_token> answered;

    bool OwesAnswer() const {
      return !request_id.empty() && (!answered || answered->stop_requested());
    }
  };
  struct Origin {
    std::string digest;
    std::string request_id;
  };

  // Returns whether it is that of an earlier attempt whose answer the client never had.
  bool ChooseRequestId(const std::string& digest, std::string& id);
  // If this call is given up, a repeat of the task's words is first told of this session.
  void NoteFollower(const std::string& name, const Call& call);
  absl::StatusOr<v1::Session> FindTask(const std::string& name, const Call& call);
  Result Follow(const std::string& name, const Call& call);
  Result Report(const v1::Session& session) const;

  Backend& backend_;
  v1::SessionSpec spec_;
  std::mutex mutex_;
  // By the digest of the task's words.
  std::map<std::string, Start> starts_;
  // By session.
  std::map<std::string, Origin> origins_;
  // By session: the newest wait of which the client was told.
  std::map<std::string, int64_t> told_waits_;
};

}  // namespace steadyhand::cli::mcp
