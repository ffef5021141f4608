#pragma once

#include <absl/status/status.h>

#include "services/gateway/api/upstream.h"
#include "services/gateway/browser/tickets.h"
#include "services/gateway/http/exchange.h"

namespace steadyhand::gateway {

// The routes by which a browser gets its cookie. The planner judges every key. Thread-safe.
class SignIn {
 public:
  SignIn(const Upstreams& upstreams, absl::Duration ticket_life)
      : upstreams_(upstreams), tickets_(ticket_life) {}

  // Trades the body's key or ticket for the cookie. Both leave an error for their caller to send.
  absl::Status Enter(Caller caller, Exchange& exchange);
  // Trades the Authorization header's key for a ticket.
  absl::Status IssueTicket(Caller caller, Exchange& exchange);

 private:
  absl::StatusOr<std::string> KeyInBody(Exchange& exchange);

  const Upstreams& upstreams_;
  Tickets tickets_;
};

}  // namespace steadyhand::gateway
