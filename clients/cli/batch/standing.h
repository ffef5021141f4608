#pragma once

#include <cstdint>
#include <string>

#include "steadyhand/v1/session.pb.h"

namespace steadyhand::cli::batch {

enum class Outcome : uint8_t {
  kSucceeded,
  // It ended in doubt on its last goal, and a person found that it took effect.
  kPosted,
  kFailed,
  kCancelled,
  kInDoubt,
  // Another session holds its business key.
  kRefused,
  // It was submitted, and its session has since been deleted or has expired.
  kDeleted,
  kWaiting,
  kRunning,
  kQueued,
  kNotSubmitted,
};

// "in doubt".
std::string WordsFor(Outcome outcome);

// What has become of a row.
struct Standing {
  // From its newest session, which is a retry if there was one.
  static Standing Of(v1::Session session);

  bool IsUnderWay() const;
  // It failed, and no goal that commits has taken effect or may have.
  bool CanBeRetried() const;

  Outcome outcome = Outcome::kNotSubmitted;
  // With any resolution, which takes the spec to understand.
  v1::Commit commit = v1::COMMIT_UNSPECIFIED;
  // Without its spec.
  v1::Session session;
  // The row's `digest` when the session was made.
  std::string digest;
  // The session's last words, or why the row was turned away.
  std::string message;
};

}  // namespace steadyhand::cli::batch
