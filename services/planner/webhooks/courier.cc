#include "services/planner/webhooks/courier.h"

#include <algorithm>
#include <random>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/session/time.h"
#include "services/planner/http/retry.h"
#include "services/planner/settings/webhooks.h"
#include "services/planner/webhooks/letter.h"

namespace steadyhand::planner {
namespace {

constexpr int kMostTrips = 32;
constexpr absl::Duration kTripTimeout = absl::Seconds(15);
// After this, another planner takes over from one that died on the way.
constexpr absl::Duration kDeliveryClaim = absl::Seconds(30);
constexpr absl::Duration kLongestLookPause = absl::Seconds(5);
constexpr absl::Duration kLongestRetryPause = absl::Hours(1);
// From the event.
constexpr absl::Duration kDeliveryLife = absl::Hours(24);
constexpr int kGone = 410;
// Only an answer's head counts. A short body is read so that the connection can be used again.
constexpr size_t kMostAnswerBytesRead = 64 << 10;

bool IsAccepted(const http::ResponseHead& head) { return head.status >= 200 && head.status < 300; }

absl::Duration RetryPause(absl::Duration first, int attempt, const http::ResponseHead& head) {
  std::random_device random;
  const absl::Duration own =
      std::min(first * (1 << std::clamp(attempt - 1, 0, 30)), kLongestRetryPause) *
      std::uniform_real_distribution(0.75, 1.0)(random);
  return std::clamp(http::RequestedDelay(head, absl::Now()).value_or(own), own, kLongestRetryPause);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Courier>> Courier::Start(const wire::WebhookConfig& config,
                                                        Journal& journal, Doorbell& due) {
  if (config.allowed_hosts().empty()) return nullptr;
  RETURN_IF_ERROR(
      Annotate(ReadSigningKeys(config.signing_key_file()).status(), "webhooks.signing_key_file"));
  return std::unique_ptr<Courier>(new Courier(config, journal, due));
}

Courier::Courier(const wire::WebhookConfig& config, Journal& journal, Doorbell& due)
    : config_(config),
      journal_(journal),
      due_(due),
      claimer_([this](const std::stop_token& stop) { ClaimDeliveries(stop); }) {}

void Courier::ClaimDeliveries(const std::stop_token& stop) {
  // New deliveries ring the bell. The timer is for those that come due again.
  const absl::Duration pause = std::min(FromProto(config_.backoff()), kLongestLookPause);
  std::list<Trip> trips;
  wire::ClaimDeliveriesRequest request;
  *request.mutable_duration() = ToProto(kDeliveryClaim);
  for (; !stop.stop_requested(); due_.Await(pause, stop)) {
    trips.remove_if([](const Trip& trip) { return trip.done.load(); });
    request.set_limit(kMostTrips - static_cast<int>(trips.size()));
    if (request.limit() == 0) continue;
    const auto response = journal_.ClaimDeliveries(request);
    if (!response.ok()) continue;
    for (const wire::Delivery& delivery : response->deliveries()) {
      Trip& trip = trips.emplace_back();
      trip.thread = std::jthread([this, delivery, &trip, stop] {
        Deliver(delivery, stop);
        trip.done = true;
        due_.Ring();
      });
    }
  }
}

void Courier::Deliver(const wire::Delivery& delivery, const std::stop_token& stop) {
  http::ResponseHead head;
  const absl::Status sent = Post(delivery, head, stop);
  wire::SettleDeliveryRequest outcome;
  outcome.set_id(delivery.id());
  if (absl::IsCancelled(sent)) {
    *outcome.mutable_retry_delay() = ToProto(absl::ZeroDuration());
  } else if (!sent.ok()) {
    const bool again =
        head.status != kGone && absl::Now() < FromProto(delivery.event().time()) + kDeliveryLife;
    if (again) {
      *outcome.mutable_retry_delay() =
          ToProto(RetryPause(FromProto(config_.backoff()), delivery.attempt(), head));
    }
    LogWarning(again ? "a webhook will be tried again" : "gave a webhook up",
               {{"session", delivery.session().name()},
                {"attempt", absl::StrCat(delivery.attempt())},
                {"error", sent.message()}});
  }
  // If this fails, the delivery comes due again when its claim ends.
  journal_.SettleDelivery(outcome).IgnoreError();
}

absl::Status Courier::Post(const wire::Delivery& delivery, http::ResponseHead& head,
                           const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const std::string host, AllowedWebhookHost(delivery.url(), config_));
  ASSIGN_OR_RETURN(const SigningKeys keys, ReadSigningKeys(config_.signing_key_file()));
  const Letter letter = WriteLetter(delivery);
  size_t answer_bytes = 0;
  const auto skip = [&](absl::string_view piece) {
    answer_bytes += piece.size();
    return answer_bytes <= kMostAnswerBytesRead ? absl::OkStatus() : absl::OutOfRangeError("");
  };
  const absl::Status status = http_.Send({.url = delivery.url(),
                                          .headers = SignedHeaders(letter, keys, absl::Now()),
                                          .body = {letter.body},
                                          .timeout = kTripTimeout},
                                         head, skip, stop);
  if (IsAccepted(head)) return absl::OkStatus();
  if (answer_bytes <= kMostAnswerBytesRead) RETURN_IF_ERROR(Annotate(status, host));
  return absl::UnavailableError(absl::StrCat(host, " answered with status ", head.status));
}

}  // namespace steadyhand::planner
