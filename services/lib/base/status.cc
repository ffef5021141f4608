#include "services/lib/base/status.h"

#include <absl/strings/cord.h>
#include <absl/strings/str_cat.h>

namespace steadyhand {
namespace {

constexpr absl::string_view kReasonTag = "steadyhand/reason";
constexpr absl::string_view kRetryDelayTag = "steadyhand/retry-delay";

std::string Tag(const absl::Status& status, absl::string_view tag) {
  return std::string(status.GetPayload(tag).value_or(absl::Cord()));
}

}  // namespace

absl::Status WithReason(absl::Status status, absl::string_view reason) {
  status.SetPayload(kReasonTag, absl::Cord(reason));
  return status;
}

std::string ReasonOf(const absl::Status& status) { return Tag(status, kReasonTag); }

absl::Status WithRetryDelay(absl::Status status, absl::Duration delay) {
  status.SetPayload(kRetryDelayTag, absl::Cord(absl::FormatDuration(delay)));
  return status;
}

std::optional<absl::Duration> RetryDelayOf(const absl::Status& status) {
  absl::Duration delay;
  if (!absl::ParseDuration(Tag(status, kRetryDelayTag), &delay)) return std::nullopt;
  return delay;
}

absl::Status Annotate(const absl::Status& status, absl::string_view context) {
  if (status.ok()) return status;
  absl::Status annotated(status.code(), absl::StrCat(context, ": ", status.message()));
  status.ForEachPayload(
      [&](absl::string_view tag, const absl::Cord& value) { annotated.SetPayload(tag, value); });
  return annotated;
}

bool IsTransient(const absl::Status& status) {
  // A server that shuts down cancels its calls.
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsCancelled(status);
}

}  // namespace steadyhand
