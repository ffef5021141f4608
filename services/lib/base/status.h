#pragma once

#include <optional>
#include <string>
#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

namespace steadyhand {

// Tags an error with a stable word from reasons.h, which survives an RPC.
absl::Status WithReason(absl::Status status, absl::string_view reason);
// Empty if the status has no reason.
std::string ReasonOf(const absl::Status& status);

// Tags an error with the least time to wait before trying again, which survives an RPC.
absl::Status WithRetryDelay(absl::Status status, absl::Duration delay);
std::optional<absl::Duration> RetryDelayOf(const absl::Status& status);

// Puts "`context`: " before an error's message. Its code and tags stay.
absl::Status Annotate(const absl::Status& status, absl::string_view context);

// Whether the same call may succeed later, and may also have taken effect.
bool IsTransient(const absl::Status& status);

}  // namespace steadyhand

#define RETURN_IF_ERROR(expression)                                           \
  do {                                                                        \
    if (absl::Status returned_status = (expression); !returned_status.ok()) { \
      return returned_status;                                                 \
    }                                                                         \
  } while (false)

#define STEADYHAND_PASTE_TOKENS(a, b) a##b
#define STEADYHAND_PASTE(a, b) STEADYHAND_PASTE_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSIGN_OR_RETURN(target, ...)                          \
  auto STEADYHAND_PASTE(status_or_, __LINE__) = (__VA_ARGS__); \
  if (!STEADYHAND_PASTE(status_or_, __LINE__).ok()) {          \
    return STEADYHAND_PASTE(status_or_, __LINE__).status();    \
  }                                                            \
  target = *std::move(STEADYHAND_PASTE(status_or_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
