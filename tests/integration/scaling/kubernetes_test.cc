#include <cstdlib>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/lib/process/port.h"
#include "services/planner/scaling/resize.h"
#include "tests/integration/scaling/mock_kubernetes.h"
#include "tests/support/checks.h"

namespace steadyhand::testing {
namespace {

using planner::Election;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class KubernetesTest : public ::testing::Test {
 protected:
  KubernetesTest() {
    pool_.mutable_scaling()->set_deployment("desktops");
    pool_.mutable_scaling()->mutable_scale_down_delay()->set_seconds(5);
  }

  void AddPod(const std::string& name, const std::string& ip, const std::string& ready,
              const std::string& more_metadata = "") {
    cluster_.Change(absl::StrCat(MockKubernetes::kPods, "/", name),
                    absl::StrFormat(R"({"metadata": {"name": "%s" %s}, "status": {
                                        "podIPs": [{"ip": "%s"}],
                                        "conditions": [{"type": "Ready", "status": "%s"},
                                                       {"type": "Other", "status": "True"}]}})",
                                    name, more_metadata, ip, ready));
  }

  // Returns the obstacle.
  std::string ResizeTo(int demand) {
    const auto executors = [&] {
      now_ += listing_time_;
      return executors_;
    };
    return Must(planner::Resize(api_a_, a_, pool_, {demand, demand}, executors, {}));
  }

  MockKubernetes cluster_;
  absl::Time now_ = absl::UnixEpoch();
  kubernetes::Api api_a_{cluster_.AccessFor("a")};
  kubernetes::Api api_b_{cluster_.AccessFor("b")};
  Election a_{api_a_, "scaler", [this] { return now_; }};
  Election b_{api_b_, "scaler", [this] { return now_; }};
  wire::PoolConfig pool_;
  planner::ExecutorStatuses executors_;
  absl::Duration listing_time_;
};

TEST_F(KubernetesTest, OnePlannerIsElectedUntilItCrashesOrResigns) {
  cluster_.LoseNextRace();
  Must(b_.Stand({}));
  EXPECT_FALSE(b_.InOffice());
  for (int round = 0; round < 4; ++round) {
    now_ += absl::Seconds(8);
    Must(a_.Stand({}));
    Must(b_.Stand({}));
    EXPECT_TRUE(a_.InOffice());
    EXPECT_FALSE(b_.InOffice());
  }
  EXPECT_EQ(a_.TimeInOffice(), absl::Seconds(24));

  now_ += absl::Seconds(14);
  Must(b_.Stand({}));
  EXPECT_FALSE(a_.InOffice() || b_.InOffice());
  now_ += absl::Seconds(1);
  Must(b_.Stand({}));
  EXPECT_TRUE(b_.InOffice());
  Must(a_.Resign());
  EXPECT_EQ(cluster_.holder(), "b");

  cluster_.LoseNextRace();
  Must(b_.Resign());
  Must(a_.Stand({}));
  EXPECT_TRUE(a_.InOffice());
  EXPECT_FALSE(b_.InOffice());
  EXPECT_EQ(a_.TimeInOffice(), absl::ZeroDuration());
  EXPECT_EQ(cluster_.Object(MockKubernetes::kLease)["metadata"]["labels"]["owner"], "helm");
}

TEST_F(KubernetesTest, GrowsFromZeroAndMarksPodsBeforeItShrinks) {
  Must(a_.Stand({}));
  EXPECT_THAT(ResizeTo(4), IsEmpty());
  EXPECT_THAT(ResizeTo(1), IsEmpty());
  EXPECT_EQ(cluster_.replicas(), 4);

  AddPod("busy", "192.0.2.1", "True");
  AddPod("leaving", "192.0.2.2", "True", R"(, "deletionTimestamp": "2026-01-01T00:00:00Z")");
  AddPod("starting", "192.0.2.3", "False");
  AddPod("was-busy", "192.0.2.4", "True",
         R"(, "annotations": {"controller.kubernetes.io/pod-deletion-cost": "1000"})");
  executors_["192.0.2.1:7420"].mutable_session()->set_name("sessions/one");
  now_ += absl::Seconds(5);
  EXPECT_THAT(ResizeTo(1), HasSubstr("was-busy is ready, but its executor does not answer"));

  executors_["192.0.2.4:7420"].set_state(v1::EXECUTOR_STATE_IDLE);
  listing_time_ = Election::kLeaseDuration;
  ResizeTo(1);
  EXPECT_THAT(cluster_.Patches(), ElementsAre(R"(scale {"spec":{"replicas":4}})"));

  listing_time_ = absl::ZeroDuration();
  Must(a_.Stand({}));
  now_ += absl::Seconds(5);
  EXPECT_THAT(ResizeTo(1), IsEmpty());
  EXPECT_THAT(ResizeTo(1), IsEmpty());
  const std::string cost =
      R"( {"metadata":{"annotations":{"controller.kubernetes.io/pod-deletion-)";
  EXPECT_THAT(
      cluster_.Patches(),
      ElementsAre(R"(scale {"spec":{"replicas":4}})", "busy" + cost + R"(cost":"1000"}}})",
                  "was-busy" + cost + R"(cost":"0"}}})", R"(scale {"spec":{"replicas":1}})"));
}

TEST_F(KubernetesTest, FollowsTheTokenIgnoresProxiesAndTrustsOnlyTheClustersAuthority) {
  setenv("https_proxy", absl::StrCat("http://127.0.0.1:", Must(process::FreePort())).c_str(), 1);
  setenv("no_proxy", "none.invalid", 1);
  Must(a_.Stand({}));
  cluster_.SetToken("second-token");
  Must(a_.Stand({}));
  EXPECT_THAT(kubernetes::GetLease(api_a_, "absent", {}),
              IsError(absl::StatusCode::kUnavailable, "GET leases/absent: HTTP 404: no such"));

  const MockKubernetes stranger;
  kubernetes::Access access = cluster_.AccessFor("a");
  access.server = stranger.AccessFor("a").server;
  kubernetes::Api misled(access);
  EXPECT_THAT(kubernetes::GetLease(misled, "scaler", {}),
              IsError(absl::StatusCode::kFailedPrecondition, "certificate"));
  unsetenv("https_proxy");
}

}  // namespace
}  // namespace steadyhand::testing
