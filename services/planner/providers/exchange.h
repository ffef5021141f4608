#pragma once

#include <stop_token>
#include <string>

#include "services/planner/dialects/request_encoder.h"
#include "services/planner/providers/endpoint.h"
#include "services/planner/providers/throttle.h"

namespace steadyhand::planner {

// What all sessions on one key share.
struct Provider {
  Provider(const wire::ProviderConfig& config, const wire::PlannerTimers& timers,
           const Variables& variables)
      : timers(timers),
        endpoint(config, variables, client),
        throttle(config.max_concurrent_calls()) {}

  const wire::PlannerTimers& timers;
  http::Client client;
  Endpoint endpoint;
  Throttle throttle;
};

struct Exchanged {
  Answer answer;
  // Where the request went. Empty if it was not sent.
  std::string url;
};

// Waits its turn, sends the request, and reads the reply in the model's dialect.
Exchanged Exchange(Provider& provider, const Question& question, const EncodedRequest& encoded,
                   const std::stop_token& stop);

}  // namespace steadyhand::planner
