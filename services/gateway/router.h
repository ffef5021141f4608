#pragma once

#include <stop_token>
#include <string>

#include <absl/functional/function_ref.h>

#include "services/gateway/api/upstream.h"
#include "services/gateway/browser/console_files.h"
#include "services/gateway/browser/origins.h"
#include "services/gateway/browser/sign_in.h"
#include "services/gateway/http/exchange.h"
#include "services/gateway/http/quota.h"
#include "services/gateway/serve.h"

namespace steadyhand::gateway {

// Decides who answers a request, whether there is room for it, and counts it. Thread-safe.
class Router {
 public:
  Router(const Options& options, const Upstreams& upstreams);

  void Answer(Exchange& exchange);

  // Ends streams and waits, and refuses new calls.
  void Drain() { draining_.request_stop(); }
  // Ends the other calls too.
  void Abort() { aborting_.request_stop(); }

 private:
  // Requests of one kind, which can take only the threads of their quota.
  struct Lane {
    const char* name;
    Quota& quota;
    // Ends its requests.
    std::stop_token stop;
  };

  // Each sets `route` to its name in the metrics, and leaves the sending of an error to `Answer`.
  absl::Status Dispatch(Exchange& exchange, std::string& route);
  absl::Status DispatchPage(Exchange& exchange, std::string& route);
  absl::Status DispatchAuth(Exchange& exchange, std::string& route);
  absl::Status DispatchApi(Exchange& exchange, std::string& route);
  Lane& LaneOf(const Method& method);
  absl::Status Admit(Lane& lane, Exchange& exchange,
                     absl::FunctionRef<absl::Status(const Caller&)> serve);

  const std::string version_;
  const Upstreams& upstreams_;
  const Origins origins_;
  const ConsoleFiles console_;
  SignIn sign_in_;
  std::stop_source draining_;
  std::stop_source aborting_;
  Quota long_requests_;
  Quota short_requests_;
  Quota steering_requests_;
  Lane streams_;
  // They must not starve the calls that would release them, and yet get those calls' grace.
  Lane blocking_calls_;
  Lane calls_;
  // Watchers must not keep a person from the controls.
  Lane controls_;
};

}  // namespace steadyhand::gateway
