// What takes too long for the ordinary suite. Apart from the storms, all timers are the defaults.

#include <algorithm>
#include <cstdio>
#include <iostream>

#include <absl/time/clock.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "services/lib/base/wait.h"
#include "services/lib/rpc/client.h"
#include "steadyhand/v1/planner.grpc.pb.h"
#include "tests/integration/faults/rig/observer.h"
#include "tests/integration/faults/rig/scripts.h"
#include "tests/integration/faults/rig/storm.h"

namespace steadyhand::testing {
namespace {

TEST(Soak, ThousandFaults) { RunStorm({.seed = 3, .faults = 1000, .long_outages = true}); }

TEST(Soak, FaultsThatSpareExecutors) {
  RunStorm({.seed = 4, .faults = 300, .spare_executors = true, .long_outages = true});
}

TEST(Soak, DatabaseAwayForTwoMinutes) {
  Cluster cluster({.script = kScripts, .executors = 2, .timers = "{}", .proxies = false});
  Observer observer(cluster);
  std::map<std::string, std::string> sessions;
  for (const char* task : {"typing1", "typing2"})
    sessions[task] = observer.Create(observer.Spec(task, kSlowLogger));
  for (const auto& [task, name] : sessions) AwaitTyping(observer, task);

  cluster.postgres().Kill();
  absl::SleepFor(absl::Minutes(1));
  for (Program& planner : cluster.planners()) planner.Kill();
  cluster.planners()[0].Start();
  absl::SleepFor(absl::Minutes(1));
  const absl::Time back = SteadyNow();
  cluster.postgres().Start();

  for (const auto& [task, name] : sessions) {
    EXPECT_THAT(observer.AwaitEnd(name), EndedAs(v1::SESSION_STATE_SUCCEEDED));
    EXPECT_EQ(Received(observer, task), AllOfTyping());
  }
  std::cout << "Both sessions had ended " << SteadyNow() - back
            << " after PostgreSQL was started\n";
}

// X repeats a key that stays down for 660 ms.
TEST(Soak, ExecutorFrozenInAKeyPress) {
  Cluster cluster({.script = kScripts, .planners = 1, .timers = "{}", .proxies = false});
  Observer observer(cluster);
  const std::string name = observer.Create(observer.Spec("tapping"));
  AwaitTyping(observer, "tapping");
  for (int i = 0; i < 40; ++i) {
    cluster.executors()[0].Freeze();
    absl::SleepFor(absl::Seconds(1));
    cluster.executors()[0].Wake();
    absl::SleepFor(absl::Milliseconds(30));
  }
  observer.Cancel(name);
  EXPECT_THAT(observer.AwaitEnd(name), EndedAs(v1::SESSION_STATE_CANCELLED));

  // Each repeat would be a press beyond these.
  int recorded = 0;
  for (const v1::Event& event : observer.History(name, v1::Event::kBatchFinished)) {
    for (const v1::ActionResult& result : event.batch_finished().results()) {
      if (event.step() == 0) continue;
      int cut_short = 0;
      std::sscanf(result.message().c_str(), "stopped on request, after %d of", &cut_short);
      recorded += result.outcome() == v1::OUTCOME_DONE ? 100 : cut_short;
    }
  }
  const int64_t received = std::ranges::count(observer.Inputs("tapping"), "a");
  std::cout << recorded << " presses recorded, " << received << " received\n";
  EXPECT_LE(received, recorded);
}

// The planner's call to the executor is silent for as long as the caller's is.
TEST(Soak, SilentCallWithKeepalive) {
  Cluster cluster({.script = kScripts, .planners = 1, .timers = "{}", .proxies = false});
  Observer observer(cluster);
  v1::WaitSessionRequest request;
  request.set_name(observer.Create(observer.Spec("waiting")));

  // A caller's own settings, not ours.
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  v1::Planner::Stub stub(grpc::CreateCustomChannel(cluster.planners()[0].address(),
                                                   grpc::InsecureChannelCredentials(), arguments));
  const absl::Time start = SteadyNow();
  const v1::Session session = Must(
      rpc::Call(stub, &v1::Planner::Stub::WaitSession, request, {.timeout = absl::Minutes(7)}));

  const absl::Duration silence = SteadyNow() - start;
  std::cout << "One call was answered after " << silence << '\n';
  EXPECT_THAT(session, EndedAs(v1::SESSION_STATE_SUCCEEDED));
  EXPECT_GE(silence, absl::Minutes(5));
}

}  // namespace
}  // namespace steadyhand::testing
