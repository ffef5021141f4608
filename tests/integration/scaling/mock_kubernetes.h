#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "services/lib/json/json.h"
#include "services/planner/kubernetes/api.h"
#include "tests/integration/scaling/https_server.h"
#include "tests/support/temp_dir.h"

namespace steadyhand::testing {

// An API server on a free loopback port, with TLS and a token. Its namespace "work" has the Lease
// "scaler" and the Deployment "desktops", and it allows only what the documented Role does.
class MockKubernetes {
 public:
  static constexpr char kLease[] = "/apis/coordination.k8s.io/v1/namespaces/work/leases/scaler";
  static constexpr char kScale[] = "/apis/apps/v1/namespaces/work/deployments/desktops/scale";
  static constexpr char kPods[] = "/api/v1/namespaces/work/pods";

  MockKubernetes();

  int port() const { return server_.port(); }
  kubernetes::Access AccessFor(const std::string& pod) const;
  // Accepts only this token from now on, and puts it in the service account's folder.
  void SetToken(const std::string& token);

  Json Object(const std::string& path) const;
  // Applies a merge patch, and makes the object if it is missing.
  void Change(const std::string& path, const std::string& patch);
  // As if a rival wrote the Lease just before the next update arrives.
  void LoseNextRace();
  // Each is "NAME BODY", in order.
  std::vector<std::string> Patches() const;

  std::string holder() const;
  int64_t replicas() const;

 private:
  using Answer = HttpsServer::Response;

  Answer Handle(HttpsServer::Request request);
  Answer ListPods(const std::string& selector, const std::string& after) const;
  Answer Store(const std::string& path, Json object);

  const TempDir folder_;
  mutable std::mutex mutex_;
  std::string token_;
  std::map<std::string, Json> objects_;
  std::vector<std::string> patches_;
  int version_ = 0;
  bool lose_race_ = false;
  const HttpsServer server_;
};

}  // namespace steadyhand::testing
