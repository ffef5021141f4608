#include "services/planner/dialects/provider_error.h"

#include <algorithm>
#include <string>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

namespace steadyhand::planner {
namespace {

bool SaysAny(const std::string& text, std::initializer_list<absl::string_view> phrases) {
  return std::ranges::any_of(
      phrases, [&](absl::string_view phrase) { return absl::StrContains(text, phrase); });
}

// Most providers have no code for it.
bool SaysTooLarge(const std::string& message) {
  return SaysAny(
      message,
      {// Anthropic and Bedrock.
       "prompt is too long", "too many images", "request_too_large", "exceed context limit",
       "Input is too long", "too many total text bytes",
       // OpenAI. The last is a 429 for a request that is larger than a whole minute's allowance.
       "context_length_exceeded", "maximum number of images", "tokens must be reduced",
       // Gemini.
       "exceeds the maximum number of tokens", "payload size exceeds",
       // vLLM, which counts the text first, and then again with the pictures.
       "maximum context length", "context length is only", "maximum model length",
       "image(s) may be provided",
       // llama.cpp and Ollama.
       "exceed_context_size", "exceeds the available context", "exceeds the context length",
       "longer than the context length"});
}

}  // namespace

bool IsExhaustedForGood(const Json& error) {
  return SaysAny(
      TextMember(error, "type") + TextMember(error, "code") + Member(error, "details").dump(),
      {"enforced_spend_limit_reached", "insufficient_quota", "credit_balance_exhausted",
       "spend_limit_exceeded", "usage_limit_exceeded", "PerDay"});
}

absl::Status ReadError(const Json& error) {
  std::string kind;
  for (const char* key : {"type", "status", "code"}) {
    const std::string word = TextMember(error, key);
    if (!word.empty() && word != "error") absl::StrAppend(&kind, word, ": ");
  }
  const std::string message =
      kind + (error.is_string() ? error.get<std::string>() : TextMember(error, "message"));
  if (SaysTooLarge(message)) return absl::OutOfRangeError(message);
  if (IsExhaustedForGood(error)) return absl::FailedPreconditionError(message);
  // Google and the open servers give the HTTP status that the error would have had.
  const int64_t status = CountMember(error, "code");
  if (status == 429 ||
      SaysAny(kind, {"rate_limit", "slow_down", "RESOURCE_EXHAUSTED", "throttlingException"})) {
    return absl::ResourceExhaustedError(message);
  }
  const bool permanent =
      (status >= 400 && status <= 404) ||
      SaysAny(kind, {"invalid_", "authentication_", "billing_", "permission_", "not_found_",
                     "_policy", "_mismatch", "image", "validationException", "INVALID_ARGUMENT",
                     "PERMISSION_DENIED"});
  return permanent ? absl::FailedPreconditionError(message) : absl::UnavailableError(message);
}

}  // namespace steadyhand::planner
