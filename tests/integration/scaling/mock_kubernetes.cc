#include "tests/integration/scaling/mock_kubernetes.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "services/lib/base/files.h"
#include "tests/support/checks.h"

namespace steadyhand::testing {
namespace {

constexpr char kSelector[] = "app=desktops,tier in (a,b)";

HttpsServer::Response Refuse(int status, const char* why) {
  return {status, Json::object({{"message", why}}).dump()};
}

}  // namespace

MockKubernetes::MockKubernetes()
    : server_(folder_.path(),
              [this](HttpsServer::Request request) { return Handle(std::move(request)); }) {
  SetToken("first-token");
  Change(kLease, R"({"metadata": {"labels": {"owner": "helm"}}})");
  Change(kScale, absl::StrCat(R"({"spec": {}, "status": {"selector": ")", kSelector, R"("}})"));
}

kubernetes::Access MockKubernetes::AccessFor(const std::string& pod) const {
  return {absl::StrCat("127.0.0.1:", port()), folder_.path(), "work", pod};
}

void MockKubernetes::SetToken(const std::string& token) {
  const std::lock_guard lock(mutex_);
  token_ = token;
  Must(WriteFile(folder_.path() / "token", token + "\n"));
}

Json MockKubernetes::Object(const std::string& path) const {
  const std::lock_guard lock(mutex_);
  return objects_.at(path);
}

void MockKubernetes::Change(const std::string& path, const std::string& patch) {
  const std::lock_guard lock(mutex_);
  objects_[path].merge_patch(Json::parse(patch));
  Store(path, objects_[path]);
}

void MockKubernetes::LoseNextRace() {
  const std::lock_guard lock(mutex_);
  lose_race_ = true;
}

std::vector<std::string> MockKubernetes::Patches() const {
  const std::lock_guard lock(mutex_);
  return patches_;
}

std::string MockKubernetes::holder() const {
  return TextMember(Object(kLease)["spec"], "holderIdentity");
}

int64_t MockKubernetes::replicas() const { return CountMember(Object(kScale)["spec"], "replicas"); }

MockKubernetes::Answer MockKubernetes::Handle(HttpsServer::Request request) {
  auto& [method, path, query, headers, body] = request;
  const std::string& type = headers["content-type"];
  const std::lock_guard lock(mutex_);
  if (headers["authorization"] != "Bearer " + token_) return Refuse(401, "Unauthorized");
  if (method == "GET" && path == kPods) return ListPods(query["labelSelector"], query["continue"]);
  if (!objects_.contains(path)) return Refuse(404, "no such object");
  Json object = objects_[path];
  if (method == "GET" && (path == kLease || path == kScale)) return {200, object.dump()};
  if (method == "PUT" && path == kLease && type == "application/json") {
    if (std::exchange(lose_race_, false)) Store(path, object);
    Json update = Json::parse(body);
    if (update["metadata"]["resourceVersion"] != objects_[path]["metadata"]["resourceVersion"]) {
      return Refuse(409, "the object has been modified");
    }
    return Store(path, std::move(update));
  }
  if (method == "PATCH" && path != kLease && type == "application/merge-patch+json") {
    patches_.push_back(absl::StrCat(path.substr(path.rfind('/') + 1), " ", body));
    object.merge_patch(Json::parse(body));
    return Store(path, std::move(object));
  }
  return Refuse(403, "forbidden");
}

// One pod a page.
MockKubernetes::Answer MockKubernetes::ListPods(const std::string& selector,
                                                const std::string& after) const {
  if (selector != kSelector) return Refuse(400, "the wrong selector");
  const auto pod = objects_.upper_bound(after.empty() ? kPods : after);
  Json page = {{"items", Json::array()}};
  if (pod != objects_.end() && pod->first.starts_with(kPods)) {
    page["items"].push_back(pod->second);
    page["metadata"]["continue"] = pod->first;
  }
  return {200, page.dump()};
}

MockKubernetes::Answer MockKubernetes::Store(const std::string& path, Json object) {
  object["metadata"]["resourceVersion"] = absl::StrCat(++version_);
  return {200, (objects_[path] = std::move(object)).dump()};
}

}  // namespace steadyhand::testing
