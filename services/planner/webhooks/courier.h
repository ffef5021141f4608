#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <thread>

#include "services/lib/base/wait.h"
#include "services/planner/http/client.h"
#include "services/planner/journal/journal.h"
#include "steadyhand/internal/v1/config.pb.h"

namespace steadyhand::planner {

// Takes webhook deliveries from the outbox that all planners share, and sends them.
class Courier {
 public:
  // Fails if the signing key cannot be used. Null if no host is allowed. The arguments outlive the
  // courier, and `due` is rung when the outbox has grown.
  static absl::StatusOr<std::unique_ptr<Courier>> Start(const wire::WebhookConfig& config,
                                                        Journal& journal, Doorbell& due);

 private:
  struct Trip {
    std::atomic<bool> done = false;
    std::jthread thread;
  };

  Courier(const wire::WebhookConfig& config, Journal& journal, Doorbell& due);

  void ClaimDeliveries(const std::stop_token& stop);
  void Deliver(const wire::Delivery& delivery, const std::stop_token& stop);
  absl::Status Post(const wire::Delivery& delivery, http::ResponseHead& head,
                    const std::stop_token& stop);

  const wire::WebhookConfig& config_;
  Journal& journal_;
  Doorbell& due_;
  http::Client http_;
  std::jthread claimer_;
};

}  // namespace steadyhand::planner
