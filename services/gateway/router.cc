#include "services/gateway/router.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/gateway/api/event_stream.h"
#include "services/gateway/api/forward.h"
#include "services/gateway/api/methods.h"
#include "services/gateway/browser/cookie.h"
#include "services/gateway/http/errors.h"
#include "services/gateway/openapi/document.h"
#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"
#include "services/lib/metrics/metrics.h"
#include "services/lib/rpc/server.h"

namespace steadyhand::gateway {
namespace {

constexpr metrics::Counter kRequests{"steadyhand_http_requests_total",
                                     "Requests that the gateway has answered."};
constexpr metrics::Histogram kDuration{"steadyhand_http_duration_seconds",
                                       "The time to answer a request that does not stream."};
constexpr metrics::Gauge kOpen{"steadyhand_http_open_requests", "Requests that are being served."};

Quota::Observer GaugeOf(const char* lane) {
  return [lane](int64_t open) { kOpen.Set({{"kind", lane}}, static_cast<double>(open)); };
}

absl::Status NoRoute(const Exchange& exchange) {
  return WithReason(absl::NotFoundError(absl::StrCat("there is nothing at ",
                                                     Quote(Abbreviate(exchange.path(), 200)),
                                                     ". /openapi.json lists the routes")),
                    reasons::kRouteNotFound);
}

absl::Status Stopping() {
  return WithRetryDelay(absl::UnavailableError("this gateway is stopping"), absl::Seconds(1));
}

}  // namespace

Router::Router(const Options& options, const Upstreams& upstreams)
    : version_(options.version),
      upstreams_(upstreams),
      origins_(options.allowed_hosts, rpc::IsLoopback(options.listen)),
      console_(options.console_dir),
      sign_in_(upstreams, absl::Seconds(options.ticket_seconds)),
      long_requests_(options.max_streams, GaugeOf("streams")),
      short_requests_(options.max_calls, GaugeOf("calls")),
      steering_requests_(options.max_calls, GaugeOf("controls")),
      streams_{"streams and waits", long_requests_, draining_.get_token()},
      blocking_calls_{"streams and waits", long_requests_, aborting_.get_token()},
      calls_{"calls", short_requests_, aborting_.get_token()},
      controls_{"calls of the controls", steering_requests_, aborting_.get_token()} {}

void Router::Answer(Exchange& exchange) {
  const absl::Time start = SteadyNow();
  std::string route = "other";
  const absl::Status status = Dispatch(exchange, route);
  if (absl::IsInternal(status) || absl::IsUnknown(status)) {
    LogError("a request failed", {{"route", route}, {"error", status.message()}});
  }
  const bool streamed = exchange.status() != 0 && exchange.streams();
  if (exchange.status() == 0) exchange.Send(ErrorResponse(status));
  const int code = status.ok() ? exchange.status() : HttpStatusOf(status);
  kRequests.Add({{"route", route}, {"code", absl::StrCat(code)}});
  if (!streamed) kDuration.Observe({{"route", route}}, SteadyNow() - start);
}

absl::Status Router::Dispatch(Exchange& exchange, std::string& route) {
  RETURN_IF_ERROR(exchange.CheckHead());
  if (exchange.path() == "/healthz") {
    route = "healthz";
    RETURN_IF_ERROR(exchange.Allow({"GET", "HEAD"}));
    if (draining_.stop_requested()) return Stopping();
    exchange.Send({.body = R"({"status":"ok"})"});
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(origins_.CheckHost(exchange));
  if (absl::StartsWith(exchange.path(), "/v1/")) return DispatchApi(exchange, route);
  if (absl::StartsWith(exchange.path(), "/auth/")) return DispatchAuth(exchange, route);
  return DispatchPage(exchange, route);
}

absl::Status Router::DispatchPage(Exchange& exchange, std::string& route) {
  absl::string_view path = exchange.path();
  if (path == "/openapi.json") {
    route = "openapi";
    RETURN_IF_ERROR(exchange.Allow({"GET", "HEAD"}));
    static const auto* const document = new std::string(OpenApiDocument(version_));
    exchange.Send({.body = *document});
    return absl::OkStatus();
  }
  if (path == "/") path = "/console/index.html";
  if (!absl::ConsumePrefix(&path, "/console/")) return NoRoute(exchange);
  route = "console";
  RETURN_IF_ERROR(exchange.Allow({"GET", "HEAD"}));
  return console_.Send(std::string(path), exchange) ? absl::OkStatus() : NoRoute(exchange);
}

absl::Status Router::DispatchAuth(Exchange& exchange, std::string& route) {
  const std::string& path = exchange.path();
  if (path != "/auth/sign-in" && path != "/auth/sign-out" && path != "/auth/tickets") {
    return NoRoute(exchange);
  }
  route = path.substr(1);
  RETURN_IF_ERROR(CheckSameOrigin(exchange));
  RETURN_IF_ERROR(exchange.Allow({"POST"}));
  return Admit(calls_, exchange, [&](const Caller& caller) {
    if (path == "/auth/sign-in") return sign_in_.Enter(caller, exchange);
    if (path == "/auth/tickets") return sign_in_.IssueTicket(caller, exchange);
    exchange.Send({.headers = {ExpiredCookie(exchange)}, .body = "{}"});
    return absl::OkStatus();
  });
}

absl::Status Router::DispatchApi(Exchange& exchange, std::string& route) {
  absl::string_view path = exchange.path();
  if (absl::ConsumePrefix(&path, "/v1/blobs/")) {
    route = "blobs";
    RETURN_IF_ERROR(CheckSameOrigin(exchange));
    RETURN_IF_ERROR(exchange.Allow({"GET"}));
    return Admit(calls_, exchange, [&](const Caller& caller) {
      return ForwardBlob(upstreams_, path, caller, exchange);
    });
  }
  const Method* method = FindMethod(absl::StripPrefix(path, "/v1/"));
  if (method == nullptr) return NoRoute(exchange);
  route = method->name;
  RETURN_IF_ERROR(CheckSameOrigin(exchange));
  RETURN_IF_ERROR(method->only_reads ? exchange.Allow({"GET", "POST"}) : exchange.Allow({"POST"}));

  absl::Status status = Admit(LaneOf(*method), exchange, [&](const Caller& caller) {
    return Forward(upstreams_, *method, caller, exchange);
  });
  if (!status.ok() && exchange.status() == 0 && method->sends_events) {
    RefuseStream(status, exchange);
  }
  return status;
}

Router::Lane& Router::LaneOf(const Method& method) {
  if (method.lasts) return streams_;
  if (method.steers) return controls_;
  return method.blocks ? blocking_calls_ : calls_;
}

absl::Status Router::Admit(Lane& lane, Exchange& exchange,
                           absl::FunctionRef<absl::Status(const Caller&)> serve) {
  if (draining_.stop_requested()) return Stopping();
  const Quota::Share share = exchange.TakePlace(lane.quota);
  if (!share) {
    return Busy(absl::StrCat("its ", lane.quota.limit(), " ", lane.name, " are open"));
  }
  const auto check = [&] {
    if (lane.stop.stop_requested()) return Stopping();
    return exchange.ClientLeft() ? ClientGone() : absl::OkStatus();
  };
  return serve({.key = BearerKey(exchange).value_or(CookieKey(exchange)),
                .traceparent = exchange.Header("traceparent"),
                .check = check});
}

}  // namespace steadyhand::gateway
