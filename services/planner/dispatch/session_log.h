#pragma once

#include <map>
#include <set>
#include <stop_token>
#include <string>

#include <absl/functional/function_ref.h>

#include "services/planner/journal/journal.h"
#include "services/planner/loop/state.h"

namespace steadyhand::planner {

// The log of a claimed session, with its fold. Events take effect in the fold at once and reach
// the database together at `Commit`, which must come before any effect outside the planner.
// Not thread-safe.
class SessionLog {
 public:
  // Calls wait for the record for as long as it is away, until `quit`.
  SessionLog(Journal& journal, wire::Claim claim, std::stop_token quit);

  // Drops what is uncommitted, and folds the stored log.
  absl::Status Load();
  const State& state() const { return state_; }

  // Fills in everything but the event's kind, and its actor if it has one.
  void Add(v1::Event event);
  // These join the same commit.
  void AddBlob(wire::Blob blob);
  void AddLeaseToken(const std::string& token) { pending_.set_lease_token(token); }
  // Turns the inbox's messages into events, whose content `edit` may change first.
  absl::Status ConsumeInbox(absl::FunctionRef<void(v1::Event&)> edit);
  // Whether it left a message in the inbox whose time has now come.
  bool HasMessageDue() const { return left_a_message_ && !IsDesktopBusy(); }

  // After an error the fold may be ahead of the record.
  absl::Status Commit();
  // One short try, also after `quit`. The next claim goes on from whatever the record then holds.
  void CommitInPassing();

  absl::StatusOr<std::string> ReadBlob(const v1::BlobRef& ref);

 private:
  bool IsDesktopBusy() const;
  absl::Status StoreLargeBlobs();

  Journal& journal_;
  const wire::Claim claim_;
  const std::stop_token quit_;
  State state_;
  wire::AppendRequest pending_;
  bool left_a_message_ = false;
  // Digests that need not be sent again.
  std::set<std::string> stored_;
  // The blobs since the model's last reply, which the next request is about to need.
  std::map<std::string, std::string> recent_;
};

}  // namespace steadyhand::planner
