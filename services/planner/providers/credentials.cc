#include "services/planner/providers/credentials.h"

#include <algorithm>
#include <tuple>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/masking.h"
#include "services/lib/base/text.h"
#include "services/lib/base/text_file.h"
#include "services/lib/base/wait.h"
#include "services/planner/http/retry.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMaxCredentialBytes = 64 << 10;
constexpr absl::Duration kTokenServicePatience = absl::Seconds(20);
constexpr absl::Duration kRenewalMargin = absl::Minutes(5);
constexpr auto kStopCheckInterval = std::chrono::milliseconds(50);

}  // namespace

std::unique_ptr<CloudCredentials> NewCloudCredentials(const wire::ProviderConfig& config,
                                                      const Variables& variables,
                                                      http::Client& client) {
  switch (config.credentials()) {
    case wire::CREDENTIALS_AWS_STATIC:
    case wire::CREDENTIALS_AWS_WEB_IDENTITY:
      return NewAwsCredentials(config, variables, client);
    case wire::CREDENTIALS_GOOGLE_FILE:
    case wire::CREDENTIALS_GOOGLE_METADATA:
      return NewGoogleCredentials(config, client);
    default:
      return nullptr;
  }
}

absl::StatusOr<Grant> GrantCache::Get(absl::FunctionRef<absl::StatusOr<Grant>()> fetch,
                                      const std::stop_token& stop) {
  const auto held_until = [&](absl::Time GrantCache::* end) {
    const std::lock_guard lock(mutex_);
    return SteadyNow() < this->*end ? std::optional(grant_) : std::nullopt;
  };
  if (std::optional<Grant> fresh = held_until(&GrantCache::renewal_)) return *std::move(fresh);
  const absl::Time arrival = SteadyNow();
  std::unique_lock turn(fetching_, std::try_to_lock);
  while (!turn) {
    if (std::optional<Grant> valid = held_until(&GrantCache::expiry_)) return *std::move(valid);
    if (stop.stop_requested()) return absl::CancelledError("the call was interrupted");
    if (turn.try_lock_for(kStopCheckInterval)) break;
  }
  if (std::optional<Grant> fresh = held_until(&GrantCache::renewal_)) return *std::move(fresh);
  // Those who waited for a fetch that failed share its fate, and do not each take as long again.
  if (failure_time_ > arrival) return failure_;
  const absl::Time asked = SteadyNow();
  absl::StatusOr<Grant> grant = fetch();
  if (!grant.ok()) {
    if (!stop.stop_requested())
      std::tie(failure_, failure_time_) = std::pair(grant.status(), SteadyNow());
    // The token service may be back before the old one expires.
    if (std::optional<Grant> valid = held_until(&GrantCache::expiry_)) return *std::move(valid);
    return grant;
  }
  const std::lock_guard lock(mutex_);
  grant_ = *grant;
  expiry_ = asked + grant->lifetime;
  renewal_ = expiry_ - std::min(kRenewalMargin, grant->lifetime / 2);
  return grant;
}

void GrantCache::Forget() {
  const std::lock_guard lock(mutex_);
  renewal_ = expiry_ = absl::InfinitePast();
}

absl::StatusOr<std::string> ReadCredentialFile(const std::string& path) {
  absl::StatusOr<std::string> text = ReadTextFile(path, kMaxCredentialBytes);
  if (!text.ok()) return absl::FailedPreconditionError(text.status().message());
  absl::StripAsciiWhitespace(&*text);
  if (text->empty()) return absl::FailedPreconditionError(path + " is empty");
  return text;
}

http::Request RequestTo(const wire::ProviderConfig& config, std::string url) {
  return {.url = std::move(url), .ca_file = config.ca_file(), .proxy = config.proxy()};
}

absl::StatusOr<std::string> AskForGrant(http::Client& client, http::Request request,
                                        const std::stop_token& stop) {
  request.timeout = kTokenServicePatience;
  http::ResponseHead head;
  std::string body;
  const auto collect = [&](absl::string_view bytes) {
    absl::StrAppend(&body, bytes);
    return body.size() <= kMaxCredentialBytes ? absl::OkStatus()
                                              : absl::UnavailableError("its answer is too long");
  };
  if (const absl::Status sent = client.Send(request, head, collect, stop); !sent.ok()) {
    return absl::Status(sent.code(), absl::StrCat("cannot get credentials from ", request.url, ": ",
                                                  sent.message()));
  }
  if (head.status == 200) return body;
  const std::string message = absl::StrCat(request.url, " gave no credentials, but ", head.status,
                                           ": ", Quote(Abbreviate(MaskCredentials(body), 400)));
  // STS reports two passing faults as 400.
  const bool passes = http::IsRetryable(head) || absl::StrContains(body, "Throttling") ||
                      absl::StrContains(body, "IDPCommunicationError");
  return passes ? absl::UnavailableError(message) : absl::FailedPreconditionError(message);
}

absl::StatusOr<std::string> PostForGrant(http::Client& client, http::Request request, Form form,
                                         const std::stop_token& stop) {
  std::string body;
  for (const auto& [name, value] : form) {
    absl::StrAppend(&body, body.empty() ? "" : "&", name, "=", http::PercentEncode(value));
  }
  request.headers.emplace_back("content-type: application/x-www-form-urlencoded");
  request.body = {body};
  return AskForGrant(client, std::move(request), stop);
}

}  // namespace steadyhand::planner
