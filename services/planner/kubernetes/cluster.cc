#include "services/planner/kubernetes/cluster.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/time/clock.h>

#include "services/lib/base/status.h"
#include "services/lib/json/json.h"

namespace steadyhand::kubernetes {
namespace {

constexpr char kCore[] = "api/v1";
constexpr char kApps[] = "apis/apps/v1";
constexpr char kCoordination[] = "apis/coordination.k8s.io/v1";
constexpr char kDeletionCost[] = "controller.kubernetes.io/pod-deletion-cost";
constexpr int kPodsPerPage = 250;
constexpr int kMostPages = 200;

absl::StatusOr<Json> Get(Api& api, absl::string_view group, absl::string_view resource,
                         const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const std::string body, api.Send("GET", group, resource, "", stop));
  return ParseObject(body);
}

std::string ScaleOf(const std::string& deployment) {
  return absl::StrCat("deployments/", deployment, "/scale");
}

Pod ToPod(const Json& object) {
  const Json& metadata = Member(object, "metadata");
  const Json& status = Member(object, "status");
  Pod pod{.name = TextMember(metadata, "name")};
  for (const Json& entry : Member(status, "podIPs")) pod.ips.push_back(TextMember(entry, "ip"));
  for (const Json& condition : Member(status, "conditions")) {
    if (TextMember(condition, "type") == "Ready") {
      pod.ready = TextMember(condition, "status") == "True";
    }
  }
  const std::string cost = TextMember(Member(metadata, "annotations"), kDeletionCost);
  if (!absl::SimpleAtoi(cost, &pod.deletion_cost)) pod.deletion_cost = 0;
  return pod;
}

}  // namespace

absl::StatusOr<Lease> GetLease(Api& api, const std::string& name, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const Json object, Get(api, kCoordination, "leases/" + name, stop));
  Lease lease{.holder = TextMember(Member(object, "spec"), "holderIdentity"),
              .version = TextMember(Member(object, "metadata"), "resourceVersion"),
              .json = object.dump()};
  // Without it, an update would overwrite a rival's.
  if (lease.version.empty()) return absl::UnavailableError("the Lease has no resourceVersion");
  return lease;
}

absl::Status UpdateLease(Api& api, const std::string& name, const Lease& read,
                         const std::string& holder, absl::Duration duration,
                         const std::stop_token& stop) {
  ASSIGN_OR_RETURN(Json object, ParseObject(read.json));
  const std::string now =
      absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", absl::Now(), absl::UTCTimeZone());
  Json& spec = object["spec"];
  if (!spec.is_object()) spec = Json::object();
  if (!holder.empty() && holder != read.holder) {
    spec["acquireTime"] = now;
    spec["leaseTransitions"] = CountMember(spec, "leaseTransitions") + 1;
  }
  spec["holderIdentity"] = holder;
  spec["leaseDurationSeconds"] = absl::ToInt64Seconds(duration);
  spec["renewTime"] = now;
  const std::string body = object.dump(-1, ' ', false, Json::error_handler_t::replace);
  return api.Send("PUT", kCoordination, "leases/" + name, body, stop).status();
}

absl::StatusOr<Scale> GetScale(Api& api, const std::string& deployment,
                               const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const Json object, Get(api, kApps, ScaleOf(deployment), stop));
  // The server leaves out a count of 0.
  Scale scale{.replicas = static_cast<int>(CountMember(Member(object, "spec"), "replicas")),
              .selector = TextMember(Member(object, "status"), "selector")};
  // An empty one would pick every pod of the namespace.
  if (scale.selector.empty()) {
    return absl::UnavailableError(ScaleOf(deployment) + " has no selector");
  }
  return scale;
}

absl::Status SetScale(Api& api, const std::string& deployment, int replicas,
                      const std::stop_token& stop) {
  const std::string patch = absl::StrFormat(R"({"spec":{"replicas":%d}})", replicas);
  return api.Send("PATCH", kApps, ScaleOf(deployment), patch, stop).status();
}

absl::StatusOr<std::vector<Pod>> ListPods(Api& api, const std::string& selector,
                                          const std::stop_token& stop) {
  std::vector<Pod> pods;
  std::string next;
  for (int pages = 0; pages < kMostPages; ++pages) {
    const std::string query =
        absl::StrCat("pods?labelSelector=", http::PercentEncode(selector), "&limit=", kPodsPerPage,
                     next.empty() ? "" : "&continue=", http::PercentEncode(next));
    ASSIGN_OR_RETURN(const Json page, Get(api, kCore, query, stop));
    for (const Json& item : Member(page, "items")) {
      if (Member(Member(item, "metadata"), "deletionTimestamp").is_null()) {
        pods.push_back(ToPod(item));
      }
    }
    next = TextMember(Member(page, "metadata"), "continue");
    if (next.empty()) return pods;
  }
  return absl::ResourceExhaustedError("too many pods match " + selector);
}

absl::Status SetDeletionCost(Api& api, const std::string& pod, int cost,
                             const std::stop_token& stop) {
  const std::string patch =
      absl::StrFormat(R"({"metadata":{"annotations":{"%s":"%d"}}})", kDeletionCost, cost);
  return api.Send("PATCH", kCore, "pods/" + pod, patch, stop).status();
}

}  // namespace steadyhand::kubernetes
