#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "clients/cli/connection.h"
#include "clients/cli/doctor.h"
#include "services/lib/rpc/server.h"

namespace steadyhand::cli {
namespace {

// gRPC says why it could not connect only in words.
std::string ConnectionRemedy(const Target& target, absl::string_view error) {
  const auto says = [&](const char* words) { return absl::StrContains(error, words); };
  if (says("Connection refused"))
    return "Nothing listens there. Check the address, and that it runs.";
  if (says("DNS resolution failed")) return "That name is unknown here. Check the address.";
  if (says("not in peer certificate")) return "Use a host name that its certificate has.";
  if (target.credentials.tls == nullptr) {
    return "If it uses TLS, set STEADYHAND_CA to the file of its certificate authority.";
  }
  return "Check that STEADYHAND_CA holds the authority of its certificate, and that the "
         "certificate has not expired. If it does not use TLS, unset STEADYHAND_CA.";
}

std::string RemedyFor(const Target& target, const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kUnauthenticated:
      return "Set STEADYHAND_API_KEY to a valid key. An admin makes one with `keys create`.";
    case absl::StatusCode::kPermissionDenied:
      return "The key is valid, but following a session and these checks need that role.";
    case absl::StatusCode::kUnimplemented:
      return "Another service is there. Are the planner's and the recorder's addresses swapped?";
    case absl::StatusCode::kDeadlineExceeded:
      return "Check the address, and any firewall or NetworkPolicy on the way.";
    default:
      // Only the service's own errors have a reason.
      return ReasonOf(status).empty()
                 ? ConnectionRemedy(target, status.message())
                 : "It was reached. See the recorders' logs, and PostgreSQL's.";
  }
}

// Makes one call to each replica. Returns an answer, if there was any.
template <typename Service, typename Request, typename Response>
std::optional<Response> Examine(const std::string& role, const Target& replicas,
                                grpc::Status (Service::Stub::*method)(grpc::ClientContext*,
                                                                      const Request&, Response*),
                                const Request& request, Findings& findings) {
  std::optional<Response> answer;
  for (const absl::string_view address : absl::StrSplit(replicas.address, ',')) {
    const Target target{std::string(address), replicas.credentials};
    const auto call = [&](const rpc::Credentials& credentials) {
      return rpc::Call(*Service::NewStub(rpc::Dial(target.address, credentials)), method, request);
    };
    const std::string who = absl::StrCat("the ", role, " at ", address);
    const absl::StatusOr<Response> response = call(target.credentials);
    if (!response.ok()) {
      findings.Problem(absl::StrCat(who, ": ", absl::StatusCodeToString(response.status().code()),
                                    ": ", response.status().message()),
                       RemedyFor(target, response.status()));
      continue;
    }
    answer = *response;
    findings.Fine(who + " answers, and reaches the database");
    if (call({.tls = target.credentials.tls}).ok()) {
      findings.Warn(who + " asks for no API key", "Start the services with --tls-dir.");
    } else if (target.credentials.tls == nullptr && !rpc::IsLoopback(address)) {
      findings.Warn("the API key goes to " + who + " without TLS",
                    "Start it with --public-tls-dir, and set STEADYHAND_CA.");
    }
  }
  return answer;
}

void CheckPool(const v1::Pool& pool, Findings& findings) {
  const std::string name = "pool " + pool.name();
  int working = 0;
  for (const v1::PoolMember& executor : pool.executors()) {
    const bool unreachable = executor.state() == v1::EXECUTOR_STATE_UNREACHABLE;
    if (!unreachable && executor.problem().empty()) {
      ++working;
      continue;
    }
    findings.Warn(absl::StrCat(name, ": the executor at ", executor.address(),
                               unreachable ? " does not answer" : " has trouble",
                               executor.problem().empty() ? "" : ": ", executor.problem()),
                  unreachable ? "It may be starting. If not, check its certificate and its log."
                              : "See its log.");
  }
  const std::string queue = absl::StrCat("; sessions waiting: ", pool.queued_sessions());
  if (working > 0) {
    findings.Fine(absl::StrCat(name, ": executors working: ", working, queue));
  } else if (pool.executors().empty() && pool.queued_sessions() == 0) {
    findings.Warn(name + " has no executor", "That is right only if it scales up from none.");
  } else {
    findings.Problem(name + " has no working executor" + queue, "No session can start there.");
  }
}

void CheckPlanners(const Target& target, Findings& findings) {
  const auto pools = Examine<v1::Planner>("planner", target, &Planner::Stub::ListPools,
                                          v1::ListPoolsRequest(), findings);
  if (!pools) return;
  for (const v1::Pool& pool : pools->pools()) CheckPool(pool, findings);
  const auto brakes = Planner(target).Call(&Planner::Stub::ListBrakes, v1::ListBrakesRequest());
  if (!brakes.ok()) return findings.Problem(brakes.status().message(), "");
  for (const v1::Brake& brake : brakes->brakes()) {
    if (!brake.paused()) continue;
    findings.Warn(absl::StrCat("a brake keeps sessions waiting", brake.reason().empty() ? "" : ": ",
                               brake.reason()),
                  "See `brakes` and `resume`.");
  }
}

}  // namespace

void CheckServices(const Location& location, Findings& findings) {
  const absl::StatusOr<Target> planner = location.FindPlanner();
  const absl::StatusOr<Target> recorder = location.FindRecorder();
  if (planner.ok()) {
    CheckPlanners(*planner, findings);
  } else {
    findings.Problem(planner.status().message(), "");
  }
  if (recorder.ok()) {
    v1::ListSessionsRequest request;
    request.set_page_size(1);
    Examine<v1::Recorder>("recorder", *recorder, &Recorder::Stub::ListSessions, request, findings);
  } else if (recorder.status() != planner.status()) {
    findings.Problem(recorder.status().message(), "");
  }
}

}  // namespace steadyhand::cli
