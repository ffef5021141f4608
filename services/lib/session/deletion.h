#pragma once

#include <absl/status/status.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/session/summary.h"
#include "steadyhand/v1/retention.pb.h"

namespace steadyhand {

// The command line asks before it troubles a person, and the recorder asks again under its lock.
inline absl::Status CheckDeletable(const v1::Session& session, const v1::Retention& retention) {
  const auto refuse = [&](absl::string_view reason, absl::string_view why) {
    return WithReason(absl::FailedPreconditionError(
                          absl::StrCat(session.name(), " ", why, ". Nothing was deleted")),
                      reason);
  };
  if (session.legal_hold()) return refuse(reasons::kLegalHold, "is under a legal hold");
  if (retention.legal_hold())
    return refuse(reasons::kLegalHold, "is under its tenant's legal hold");
  if (!HasEnded(session))
    return refuse(reasons::kSessionNotEnded, "has not ended: cancel it first");
  if (IsInDoubt(session)) return refuse(reasons::kSessionInDoubt, "is in doubt: resolve it first");
  return absl::OkStatus();
}

}  // namespace steadyhand
