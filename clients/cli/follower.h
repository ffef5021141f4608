#pragma once

#include <optional>
#include <ostream>
#include <stop_token>
#include <string>

#include "clients/cli/connection.h"
#include "clients/cli/options.h"
#include "clients/cli/prompt.h"
#include "clients/cli/transcript.h"

namespace steadyhand::cli {

// Watches one session, and picks up after the last event whenever the connection breaks.
class Follower {
 public:
  // Shows the session's steps on standard output, unless `quiet`, and prompts for its waits.
  // `location` is where the user's own commands find `planner`.
  Follower(const Planner& planner, Location location, std::string name, bool quiet);

  // Returns when the session has ended. UNAVAILABLE: no planner answered for `reconnect_time`.
  // After CANCELLED or DEADLINE_EXCEEDED, which come from `limit`, it can be called again.
  absl::Status Follow(absl::Duration reconnect_time, const rpc::CallOptions& limit);

  // As far as it has been followed.
  const v1::Session& session() const { return transcript_.session(); }

 private:
  // Sets `answered` if anything came.
  absl::Status WatchOnce(const rpc::CallOptions& limit, bool& answered);
  void Add(const v1::Event& event);

  const Planner& planner_;
  Location location_;
  std::string name_;
  bool quiet_;
  std::ostream nowhere_{nullptr};
  Transcript transcript_;
  std::optional<Prompt> prompt_;
};

ExitCode ExitCodeOf(const v1::Session& session);

}  // namespace steadyhand::cli
