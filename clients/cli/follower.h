#pragma once

#include <ostream>
#include <stop_token>
#include <string>

#include "clients/cli/connection.h"
#include "clients/cli/options.h"
#include "clients/cli/transcript.h"

namespace steadyhand::cli {

// Watches one session, and picks up after the last event whenever the connection breaks.
class Follower {
 public:
  // Shows the session's steps on standard output, unless `quiet`.
  Follower(const Planner& planner, std::string name, bool quiet);

  // Returns when the session has ended. UNAVAILABLE: no planner answered for `reconnect_time`.
  // After CANCELLED or DEADLINE_EXCEEDED, which come from `limit`, it can be called again.
  absl::Status Follow(absl::Duration reconnect_time, const rpc::CallOptions& limit);

  // As far as it has been followed.
  const v1::Session& session() const { return transcript_.session(); }

 private:
  // Sets `answered` if anything came.
  absl::Status WatchOnce(const rpc::CallOptions& limit, bool& answered);

  const Planner& planner_;
  std::string name_;
  std::ostream nowhere_{nullptr};
  Transcript transcript_;
};

ExitCode ExitCodeOf(const v1::Session& session);

}  // namespace steadyhand::cli
