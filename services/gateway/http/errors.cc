#include "services/gateway/http/errors.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::gateway {

int HttpStatusOf(const absl::Status& error) {
  const std::string reason = ReasonOf(error);
  if (reason == reasons::kMethodNotAllowed) return 405;
  if (reason == reasons::kBodyTooLarge) return 413;
  if (reason == reasons::kUnsupportedMediaType) return 415;
  // As in google/rpc/code.proto.
  using Code = absl::StatusCode;
  switch (error.code()) {
    case Code::kInvalidArgument:
    case Code::kFailedPrecondition:
    case Code::kOutOfRange:
      return 400;
    case Code::kUnauthenticated:
      return 401;
    case Code::kPermissionDenied:
      return 403;
    case Code::kNotFound:
      return 404;
    case Code::kAlreadyExists:
    case Code::kAborted:
      return 409;
    case Code::kResourceExhausted:
      return 429;
    case Code::kCancelled:
      return 499;
    case Code::kUnimplemented:
      return 501;
    case Code::kUnavailable:
      return 503;
    case Code::kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

std::string ErrorJson(const absl::Status& error) {
  const std::string code = absl::StatusCodeToString(error.code());
  const std::string reason = ReasonOf(error);
  return absl::StrCat(R"({"error":{"code":)", HttpStatusOf(error), R"(,"status":)", Quote(code),
                      R"(,"reason":)", Quote(reason.empty() ? code : reason), R"(,"message":)",
                      Quote(error.message()), "}}");
}

Response ErrorResponse(const absl::Status& error) {
  Response response{.status = HttpStatusOf(error), .body = ErrorJson(error)};
  if (const std::optional<absl::Duration> delay = RetryDelayOf(error)) {
    response.headers.emplace_back(
        "Retry-After", absl::StrCat(absl::ToInt64Seconds(absl::Ceil(*delay, absl::Seconds(1)))));
  }
  if (absl::IsUnauthenticated(error)) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

absl::Status TooLarge(absl::string_view what, int64_t bytes, int64_t max_bytes) {
  return WithReason(absl::InvalidArgumentError(
                        absl::StrCat(what, " has ", bytes, " bytes, and the limit is ", max_bytes)),
                    reasons::kBodyTooLarge);
}

absl::Status Busy(absl::string_view cause) {
  const absl::Status status = absl::ResourceExhaustedError(
      absl::StrCat("this gateway is busy: ", cause, ". Nothing was done"));
  return WithRetryDelay(WithReason(status, reasons::kGatewayBusy), absl::Seconds(1));
}

absl::Status ClientGone() { return absl::CancelledError("the client has gone, or does not read"); }

}  // namespace steadyhand::gateway
