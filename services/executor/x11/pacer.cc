#include "services/executor/x11/pacer.h"

#include <algorithm>

#include "services/lib/base/status.h"

namespace steadyhand::executor::x11 {
namespace {

constexpr absl::Duration kEchoTimeout = absl::Milliseconds(500);
// For an application that drew nothing last time.
constexpr absl::Duration kBriefEchoTimeout = absl::Milliseconds(20);
constexpr absl::Duration kEchoQuiet = absl::Milliseconds(10);
constexpr absl::Duration kLongestEcho = absl::Milliseconds(200);

}  // namespace

absl::Status Pacer::Expect(bool on_lent_keys) {
  ASSIGN_OR_RETURN(const Windows::Focus focus, windows_.FindFocus());
  echo_.emplace(connection_, focus.window);
  on_lent_keys_ = on_lent_keys;
  return absl::OkStatus();
}

absl::StatusOr<bool> Pacer::AwaitHandled(absl::Duration timeout, const std::stop_token& stop) {
  if (!echo_) return true;
  ASSIGN_OR_RETURN(const PingResult ping, windows_.Ping(timeout, stop));
  if (ping == PingResult::kUnanswered) return false;
  const bool echo_is_only_proof = on_lent_keys_ && ping == PingResult::kUnsupported;
  const absl::Duration patience = echoes_ || echo_is_only_proof ? kEchoTimeout : kBriefEchoTimeout;
  RETURN_IF_ERROR(AwaitEcho(std::min(patience, timeout), echo_is_only_proof, stop));
  if (stop.stop_requested()) return false;
  echo_.reset();
  return true;
}

void Pacer::Reset() {
  echo_.reset();
  echoes_ = true;
}

absl::Status Pacer::AwaitEcho(absl::Duration timeout, bool until_quiet,
                              const std::stop_token& stop) {
  if (!echo_) return absl::OkStatus();
  ASSIGN_OR_RETURN(std::optional<image::Rect> drawn, echo_->Await(timeout, stop));
  echoes_ = drawn.has_value();
  const absl::Time deadline = SteadyNow() + kLongestEcho;
  while (until_quiet && drawn && SteadyNow() < deadline) {
    ASSIGN_OR_RETURN(drawn, echo_->Await(kEchoQuiet, stop));
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::executor::x11
