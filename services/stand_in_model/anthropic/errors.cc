#include "services/stand_in_model/anthropic/errors.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "services/lib/base/text.h"
#include "services/stand_in_model/cloud/event_stream.h"
#include "services/stand_in_model/http/delivery.h"
#include "services/stand_in_model/json/writer.h"

namespace steadyhand::stand_in::anthropic {
namespace {

struct ErrorKind {
  int status;
  absl::string_view type;
  absl::string_view message;
  absl::string_view aws_name;
};

ErrorKind KindOf(int status) {
  static constexpr ErrorKind kKinds[] = {
      {401, "authentication_error", "invalid x-api-key", "UnrecognizedClientException"},
      {402, "billing_error", "There is a problem with your billing", "AccessDeniedException"},
      {403, "permission_error", "Your API key does not have permission to use this resource",
       "AccessDeniedException"},
      {404, "not_found_error", "Not found", "ResourceNotFoundException"},
      {408, "timeout_error", "Request timed out", "ModelTimeoutException"},
      {409, "conflict_error", "Conflict", "ConflictException"},
      {413, "request_too_large", "Request exceeds the maximum allowed number of bytes",
       "ValidationException"},
      {424, "api_error", "The model's stream failed", "ModelStreamErrorException"},
      {429, "rate_limit_error", "This request would exceed your rate limit", "ThrottlingException"},
      {503, "api_error", "Internal server error", "ServiceUnavailableException"},
      {504, "timeout_error", "Request timed out", "ModelTimeoutException"},
      {529, "overloaded_error", "Overloaded", "ServiceUnavailableException"},
  };
  for (const ErrorKind& kind : kKinds) {
    if (kind.status == status) return kind;
  }
  if (status >= 500)
    return {status, "api_error", "Internal server error", "InternalServerException"};
  return {status, "invalid_request_error", "Invalid request", "ValidationException"};
}

bool HasAwsName(const Failure& failure) { return absl::EndsWith(failure.code, "Exception"); }

ErrorReply MessagesError(const Failure& failure, absl::string_view request_id) {
  const ErrorKind kind = KindOf(failure.status);
  const std::string message(failure.message.empty() ? kind.message : failure.message);
  const bool has_code =
      !failure.code.empty() && failure.code != kStaleSignature && !HasAwsName(failure);
  const std::string details = has_code ? JsonObject({{"error_code", Quote(failure.code)}}) : "";
  const std::string body = TypedObject(
      "error",
      {{"error", TypedObject(kind.type, {{"message", Quote(message)}, {"details", details}})},
       {"request_id", Quote(request_id)}});
  return {failure.status, message, body, SseEvent("error", body), RetryHeaders(failure)};
}

ErrorReply InvokeModelError(const Failure& failure) {
  ErrorReply error = PlainError(failure);
  std::string name(HasAwsName(failure) ? failure.code : KindOf(failure.status).aws_name);
  if (failure.status == 401) error.status = 403;
  if (failure.code == kSpendLimit) {
    error.status = 400;
    name = "ServiceQuotaExceededException";
  }
  error.body = JsonObject({{"message", Quote(error.message)}});
  error.headers = RetryHeaders(failure);
  error.headers["x-amzn-errortype"] =
      name + ":http://internal.amazon.com/coral/com.amazon.bedrock/";
  name[0] = absl::ascii_tolower(name[0]);
  error.event = ExceptionFrame(name, error.body);
  return error;
}

}  // namespace

ErrorReply DescribeError(const Failure& failure, Platform platform, absl::string_view request_id) {
  if (platform == Platform::kBedrockInvoke) return InvokeModelError(failure);
  ErrorReply error = MessagesError(failure, request_id);
  if (platform != Platform::kVertex || failure.status == 400 || failure.status == 529) return error;
  ErrorReply google = GoogleError(failure);
  google.event = error.event;
  google.headers = error.headers;
  return google;
}

}  // namespace steadyhand::stand_in::anthropic
