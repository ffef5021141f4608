#include "services/stand_in_model/provider/failure.h"

#include <map>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/stand_in_model/json/writer.h"

namespace steadyhand::stand_in {
namespace {

std::optional<absl::Duration> RetryHint(const Headers& headers) {
  double number = 0;
  if (absl::SimpleAtod(HeaderOf(headers, "retry-after-ms"), &number)) {
    return absl::Milliseconds(number);
  }
  if (absl::SimpleAtod(HeaderOf(headers, "retry-after"), &number)) return absl::Seconds(number);
  return std::nullopt;
}

absl::string_view GoogleStatus(int status) {
  static constexpr std::pair<int, absl::string_view> kNames[] = {
      {401, "UNAUTHENTICATED"},    {403, "PERMISSION_DENIED"}, {404, "NOT_FOUND"},
      {429, "RESOURCE_EXHAUSTED"}, {503, "UNAVAILABLE"},       {504, "DEADLINE_EXCEEDED"}};
  for (const auto& [code, name] : kNames) {
    if (code == status) return name;
  }
  return status >= 500 ? "INTERNAL" : "INVALID_ARGUMENT";
}

std::string GoogleDetail(absl::string_view type, const JsonField& field) {
  return JsonObject(
      {{"@type", Quote(absl::StrCat("type.googleapis.com/google.rpc.", type))}, field});
}

}  // namespace

Failure FailureOf(const absl::Status& error) {
  const int status = absl::IsUnauthenticated(error)     ? 401
                     : absl::IsPermissionDenied(error)  ? 403
                     : absl::IsNotFound(error)          ? 404
                     : absl::IsOutOfRange(error)        ? 413
                     : absl::IsResourceExhausted(error) ? 429
                                                        : 400;
  return {status, std::string(error.message()), ReasonOf(error), RetryDelayOf(error)};
}

Failure FailureOf(const Fault& fault) {
  if (fault.kind == Fault::Kind::kSpendLimit) {
    return {429, "You have reached your spend limit", std::string(kSpendLimit)};
  }
  if (fault.kind == Fault::Kind::kStaleSignature) {
    return {400, "The model's earlier reasoning could not be verified.",
            std::string(kStaleSignature)};
  }
  return {fault.status, fault.message, "", RetryHint(fault.headers)};
}

ErrorReply PlainError(const Failure& failure) {
  const int status = failure.status == 529 ? 503 : failure.status;
  const char* usual = status == 429   ? "Rate limit reached. Please try again later."
                      : status == 503 ? "The model is overloaded. Please try again later."
                      : status >= 500 ? "The server had an error while processing your request."
                                      : "The request was refused.";
  return {.status = status, .message = failure.message.empty() ? usual : failure.message};
}

ErrorReply GoogleError(const Failure& failure) {
  ErrorReply error = PlainError(failure);
  std::vector<std::string> details;
  if (error.status == 429) {
    const std::string quota =
        absl::StrCat("GenerateRequestsPer", failure.code == kSpendLimit ? "Day" : "Minute",
                     "PerProjectPerModel");
    details.push_back(GoogleDetail(
        "QuotaFailure", {"violations", JsonList({JsonObject({{"quotaId", Quote(quota)}})})}));
  }
  if (failure.retry_after) {
    const double seconds =
        absl::ToDoubleSeconds(absl::Ceil(*failure.retry_after, absl::Milliseconds(1)));
    details.push_back(GoogleDetail("RetryInfo", {"retryDelay", Quote(absl::StrCat(seconds, "s"))}));
  }
  error.body =
      JsonObject({{"error", JsonObject({{"code", error.status},
                                        {"message", Quote(error.message)},
                                        {"status", Quote(GoogleStatus(error.status))},
                                        {"details", details.empty() ? "" : JsonList(details)}})}});
  // In a stream it is no event, but the bare body.
  error.event = error.body + "\n";
  return error;
}

Headers RetryHeaders(const Failure& failure) {
  if (!failure.retry_after) return {};
  const auto in = [&](absl::Duration unit) {
    return absl::StrCat(absl::Ceil(*failure.retry_after, unit) / unit);
  };
  return {{"retry-after", in(absl::Seconds(1))}, {"retry-after-ms", in(absl::Milliseconds(1))}};
}

void SetError(const ErrorReply& error, HttpResponse& response) {
  response.status = error.status;
  response.body = error.body;
  response.notes.error = error.message;
  for (const auto& [name, value] : error.headers) response.headers[name] = value;
}

}  // namespace steadyhand::stand_in
