#include "services/executor/lease/lease.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::executor {
namespace {

constexpr int kTokenBytes = 16;

absl::Status Stale(absl::string_view message) {
  return WithReason(absl::AbortedError(message), reasons::kStaleEpoch);
}

absl::Status Diverged(absl::string_view message) {
  return WithReason(absl::FailedPreconditionError(message), reasons::kRecordDiverged);
}

}  // namespace

Lease::Lease(const wire::AcquireRequest& request, const LeaseTimers& timers)
    : timers_(timers),
      session_(request.session()),
      token_(RandomHex(kTokenBytes)),
      epoch_(request.epoch()) {}

bool Lease::BelongsTo(const wire::SessionKey& session) const {
  return session.tenant() == session_.tenant() && session.name() == session_.name();
}

absl::Status Lease::Reissue(int64_t epoch) {
  RETURN_IF_ERROR(CheckEpoch(epoch));
  if (used_) {
    return Diverged(absl::StrCat(session_.name(),
                                 " has already used this desktop, but its record has no lease"));
  }
  token_ = RandomHex(kTokenBytes);
  return Admit(epoch);
}

absl::Status Lease::Admit(int64_t epoch) {
  RETURN_IF_ERROR(CheckEpoch(epoch));
  if (epoch > epoch_) fenced_ = false;
  epoch_ = epoch;
  silence_ = absl::ZeroDuration();
  return absl::OkStatus();
}

absl::StatusOr<bool> Lease::Accept(const wire::PerformRequest& request) {
  if (request.batch_hash().empty()) return absl::InvalidArgumentError("batch_hash is empty");
  const std::string last_hash = last_batch_ ? last_batch_->hash : "";
  if (request.batch_hash() == last_hash) return false;
  if (fenced_) return Stale(absl::StrCat("epoch ", epoch_, " is fenced off. Nothing was run"));
  if (request.previous_batch_hash() != last_hash) {
    return Diverged(absl::StrCat("the batch follows ", Quote(request.previous_batch_hash()),
                                 ", but the last one on this desktop was ", Quote(last_hash),
                                 ". Nothing was run"));
  }
  if (last_batch_ && !last_batch_->report) {
    return Diverged(absl::StrCat("the batch follows ", Quote(last_hash),
                                 ", which has not finished. Nothing was run"));
  }
  last_batch_ = std::make_shared<Batch>(Batch{.hash = request.batch_hash()});
  return true;
}

void Lease::Fence() {
  fenced_ = true;
  if (last_batch_) last_batch_->stop.request_stop();
}

void Lease::Age(absl::Duration elapsed) {
  age_ += elapsed;
  silence_ += elapsed;
}

absl::string_view Lease::ExpiryCause() const {
  if (age_ >= timers_.longest_life) return "it reached its longest life";
  if (!used_ && silence_ >= timers_.unused_timeout) return "it was never used";
  if (used_ && silence_ >= timers_.grace) return "it was not renewed";
  return "";
}

absl::Status Lease::CheckEpoch(int64_t epoch) const {
  if (epoch >= epoch_) return absl::OkStatus();
  return Stale(absl::StrCat("epoch ", epoch_, " has taken over from epoch ", epoch));
}

}  // namespace steadyhand::executor
