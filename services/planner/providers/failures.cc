#include "services/planner/providers/failures.h"

#include <algorithm>
#include <array>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>

#include "services/lib/base/text.h"
#include "services/planner/dialects/reply_decoder.h"
#include "services/planner/http/retry.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMaxMessageBytes = 2000;

Failure NewFailure(v1::ModelFault fault, absl::string_view message) {
  Failure failure;
  failure.event.set_fault(fault);
  failure.event.set_message(Abbreviate(message, kMaxMessageBytes));
  return failure;
}

// Google wraps a stream's in a list. AWS and vLLM put it at the top.
Json ErrorIn(const http::ResponseHead& head, absl::string_view body) {
  const Json wrapped =
      ParseObject(absl::StrCat(R"({"body":)", MendJson(body), "}")).value_or(Json());
  const Json& whole = Member(wrapped, "body");
  const Json& document = whole.is_array() ? FirstItem(whole) : whole;
  if (!Member(document, "error").is_null()) return Member(document, "error");
  const std::string message = TextMember(document, "message") + TextMember(document, "Message");
  if (message.empty()) return Json();
  const std::string kind = ToValidUtf8(head.Header("x-amzn-errortype"));
  return {{"type", kind.substr(0, kind.find(':'))}, {"message", message}};
}

// Money or a day's quota has run out.
bool IsExhaustedForGood(const Json& error) {
  constexpr auto kSigns = std::to_array<absl::string_view>(
      {"enforced_spend_limit_reached", "insufficient_quota", "credit_balance_exhausted",
       "spend_limit_exceeded", "usage_limit_exceeded", "PerDay"});
  const std::string codes = TextMember(error, "code") + Member(error, "details").dump();
  return std::ranges::any_of(
      kSigns, [&](absl::string_view sign) { return absl::StrContains(codes, sign); });
}

std::optional<absl::Duration> DelayInBody(const Json& error) {
  for (const Json& detail : Member(error, "details")) {
    absl::Duration delay;
    if (absl::ParseDuration(TextMember(detail, "retryDelay"), &delay) &&
        delay > absl::ZeroDuration() && delay < absl::Hours(24)) {
      return delay;
    }
  }
  return std::nullopt;
}

}  // namespace

Failure ReadRefusal(const http::ResponseHead& head, absl::string_view body) {
  const Json error = ErrorIn(head, body);
  const absl::Status said = ReadError(error);
  v1::ModelFault fault = v1::MODEL_FAULT_REJECTED;
  if (head.status == 413 || absl::IsOutOfRange(said)) {
    fault = v1::MODEL_FAULT_TOO_LARGE;
  } else if (absl::StrContains(said.message(), "The block is bound to a different conversation")) {
    fault = v1::MODEL_FAULT_STALE_REASONING;
  } else if (http::IsRetryable(head) && !IsExhaustedForGood(error)) {
    fault = v1::MODEL_FAULT_TRANSIENT;
  }
  Failure failure = NewFailure(
      fault, absl::StrCat("the model API answered ", head.status, ", ",
                          said.message().empty() ? Quote(Abbreviate(body, 300)) : said.message()));
  failure.requested_delay = http::RequestedDelay(head, absl::Now());
  if (!failure.requested_delay) failure.requested_delay = DelayInBody(error);
  failure.is_rate_limit = head.status == 429 && fault == v1::MODEL_FAULT_TRANSIENT;
  return failure;
}

Failure FailureOf(const absl::Status& error, absl::string_view preface) {
  v1::ModelFault fault = v1::MODEL_FAULT_TRANSIENT;
  if (absl::IsFailedPrecondition(error)) fault = v1::MODEL_FAULT_REJECTED;
  if (absl::IsOutOfRange(error)) fault = v1::MODEL_FAULT_TOO_LARGE;
  Failure failure = NewFailure(fault, absl::StrCat(preface, error.message()));
  failure.is_rate_limit = absl::IsResourceExhausted(error);
  return failure;
}

}  // namespace steadyhand::planner
