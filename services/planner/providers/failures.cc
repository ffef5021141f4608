#include "services/planner/providers/failures.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <re2/re2.h>

#include "services/lib/base/text.h"
#include "services/planner/dialects/provider_error.h"
#include "services/planner/http/retry.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMaxMessageBytes = 2000;
// A longer one quotes the request, and is told by its status alone.
constexpr size_t kMaxErrorBytes = 256 << 10;

Failure NewFailure(v1::ModelFault fault, absl::string_view message) {
  Failure failure;
  failure.event.set_fault(fault);
  failure.event.set_message(Abbreviate(message, kMaxMessageBytes));
  return failure;
}

// Google wraps a stream's in a list. AWS and vLLM put it at the top.
Json ErrorIn(const http::ResponseHead& head, absl::string_view body) {
  if (body.size() > kMaxErrorBytes) return Json();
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

std::optional<absl::Duration> ParseDelay(const std::string& text) {
  absl::Duration delay;
  const bool plausible =
      absl::ParseDuration(text, &delay) && delay > absl::ZeroDuration() && delay < absl::Hours(24);
  return plausible ? std::optional(delay) : std::nullopt;
}

std::optional<absl::Duration> DelayInBody(const Json& error) {
  for (const Json& detail : Member(error, "details")) {
    if (const auto delay = ParseDelay(TextMember(detail, "retryDelay"))) return delay;
  }
  return std::nullopt;
}

// A rate limit inside a stream has no headers. OpenAI and Gemini say it in words too.
std::optional<absl::Duration> DelayInWords(absl::string_view message) {
  static const RE2 kAdvice(R"(Please (?:try again|retry) in ((?:[\d.]+(?:ms|s|m|h))+))");
  std::string delay;
  RE2::PartialMatch(std::string(message), kAdvice, &delay);
  return ParseDelay(delay);
}

bool AsksToBeRetried(const http::ResponseHead& head, const Json& error) {
  // InvokeModel gives this passing fault the status 424.
  return (http::IsRetryable(head) || TextMember(error, "type") == "ModelStreamErrorException") &&
         !IsExhaustedForGood(error);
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
  } else if (AsksToBeRetried(head, error)) {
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

absl::Status ErrorAfterEvents(absl::string_view stream) {
  stream = absl::StripTrailingAsciiWhitespace(
      stream.substr(stream.size() - std::min(stream.size(), kMaxErrorBytes)));
  for (const absl::string_view blank_line : {"\n\n", "\n\r\n"}) {
    if (const size_t at = stream.rfind(blank_line); at != absl::string_view::npos) {
      stream.remove_prefix(at + blank_line.size());
    }
  }
  const Json error = absl::StartsWith(stream, "{") ? ErrorIn({}, stream) : Json();
  return error.is_null() ? absl::OkStatus() : ReadError(error);
}

Failure FailureOf(const absl::Status& error, absl::string_view preface) {
  v1::ModelFault fault = v1::MODEL_FAULT_TRANSIENT;
  if (absl::IsFailedPrecondition(error)) fault = v1::MODEL_FAULT_REJECTED;
  if (absl::IsOutOfRange(error)) fault = v1::MODEL_FAULT_TOO_LARGE;
  Failure failure = NewFailure(fault, absl::StrCat(preface, error.message()));
  failure.is_rate_limit = absl::IsResourceExhausted(error);
  if (failure.is_rate_limit) failure.requested_delay = DelayInWords(error.message());
  return failure;
}

}  // namespace steadyhand::planner
