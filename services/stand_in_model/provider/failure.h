#pragma once

#include <optional>
#include <string>

#include <absl/status/status.h>
#include <absl/time/time.h>

#include "services/stand_in_model/http/exchange.h"
#include "services/stand_in_model/script/script.h"

namespace steadyhand::stand_in {

// Codes that each provider puts in its own words.
inline constexpr absl::string_view kSpendLimit = "enforced_spend_limit_reached";
inline constexpr absl::string_view kStaleSignature = "stale_signature";

// Why there is no reply, in no provider's format.
struct Failure {
  int status = 400;
  // Empty: the usual one for the status.
  std::string message;
  std::string code;
  std::optional<absl::Duration> retry_after;
};

// A failure in a provider's format.
struct ErrorReply {
  int status = 0;
  std::string message;
  std::string body;
  // The same in a stream that has begun.
  std::string event;
  Headers headers;
};

// OUT_OF_RANGE is a 413. The error's reason becomes the code.
Failure FailureOf(const absl::Status& error);
Failure FailureOf(const Fault& fault);

// The status and message for a service that has no 529. The rest is the caller's to fill in.
ErrorReply PlainError(const Failure& failure);
// Google's format, which Gemini, Vertex and IAM share.
ErrorReply GoogleError(const Failure& failure);
// `retry-after` and `retry-after-ms`, if the failure names a time.
Headers RetryHeaders(const Failure& failure);

void SetError(const ErrorReply& error, HttpResponse& response);

}  // namespace steadyhand::stand_in
