// How soon the services react, with the default timers and no proxies.

#include <algorithm>
#include <iostream>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/lib/base/wait.h"
#include "services/lib/session/time.h"
#include "tests/integration/faults/rig/audit.h"
#include "tests/integration/faults/rig/observer.h"
#include "tests/integration/faults/rig/scripts.h"

namespace steadyhand::testing {
namespace {

constexpr int kTrials = 10;

void Report(const std::string& what, std::vector<absl::Duration> times, absl::Duration target) {
  std::ranges::sort(times);
  std::cout << what << ": median " << absl::ToInt64Milliseconds(times[times.size() / 2])
            << " ms, longest " << absl::ToInt64Milliseconds(times.back()) << " ms of "
            << times.size() << '\n';
  EXPECT_LE(times.back(), target) << what;
}

class SoakReaction : public ::testing::Test {
 protected:
  // From the signal until the first batch that another planner has committed and finished.
  absl::Duration TimeTakeover(const std::string& task, void (Program::*signal)()) {
    const std::string name = observer_.Create(observer_.Spec(task));
    AwaitTyping(observer_, task);
    Program& owner = observer_.PlannerOf(name);
    const int64_t epoch = observer_.History(name).back().epoch();
    const absl::Time start = absl::Now();
    (owner.*signal)();

    absl::Time resumed;
    EXPECT_TRUE(Eventually([&] {
      for (const v1::Event& event : observer_.History(name, v1::Event::kBatchFinished)) {
        resumed = FromProto(event.time());
        if (event.epoch() > epoch) return true;
      }
      return false;
    }));
    owner.AwaitExit();
    owner.Start();
    EndAndAudit(name, task);
    return resumed - start;
  }

  // From before the call to cancel until the caller has seen the end.
  absl::Duration TimeCancel(const std::string& task,
                            absl::FunctionRef<bool(const std::string&)> under_way) {
    const std::string name = observer_.Create(observer_.Spec(task, kSlowLogger));
    EXPECT_TRUE(Eventually([&] { return under_way(name); }));
    return EndAndAudit(name, task);
  }

  absl::Duration EndAndAudit(const std::string& name, const std::string& task) {
    const absl::Time start = SteadyNow();
    observer_.Cancel(name);
    EXPECT_THAT(observer_.AwaitEnd(name), EndedAs(v1::SESSION_STATE_CANCELLED));
    const absl::Duration time = SteadyNow() - start;
    EXPECT_TRUE(observer_.AllExecutorsBecomeIdle());
    EXPECT_THAT(Audit(observer_.History(name), observer_.Inputs(task)), ::testing::IsEmpty());
    return time;
  }

  Cluster cluster_{{.script = kScripts, .timers = "{}", .proxies = false}};
  Observer observer_{cluster_};
};

TEST_F(SoakReaction, Takeover) {
  std::vector<absl::Duration> killed;
  std::vector<absl::Duration> terminated;
  for (int i = 0; i < kTrials; ++i) {
    killed.push_back(TimeTakeover(absl::StrCat("endless-kill", i), &Program::Kill));
    terminated.push_back(TimeTakeover(absl::StrCat("endless-term", i), &Program::Terminate));
  }
  Report("Going on after SIGKILL", killed, absl::Seconds(10));
  Report("Going on after SIGTERM", terminated, absl::Seconds(1));
}

TEST_F(SoakReaction, Cancel) {
  std::map<std::string, std::vector<absl::Duration>> times;
  for (int i = 0; i < kTrials; ++i) {
    const size_t asked = cluster_.model().Requests().size();
    times["a model call"].push_back(
        TimeCancel(absl::StrCat("thinking", i),
                   [&](const std::string&) { return cluster_.model().Requests().size() > asked; }));
    times["a wait"].push_back(TimeCancel(absl::StrCat("waiting", i), [&](const std::string& name) {
      return observer_.History(name, v1::Event::kBatchStarted).size() == 2;
    }));
    const std::string task = absl::StrCat("typing", i);
    times["long typing"].push_back(
        TimeCancel(task, [&](const std::string&) { return observer_.Inputs(task).size() > 20; }));
  }
  for (const auto& [what, each] : times) Report("Cancel of " + what, each, absl::Seconds(1));
}

TEST(Soak, NewReplica) {
  Cluster cluster({.script = kScripts,
                   .planners = 1,
                   .executors = 2,
                   .timers = "{}",
                   .proxies = false,
                   .named_executors = 1});
  Observer observer(cluster);
  observer.Create(observer.Spec("waiting"));
  std::vector<absl::Duration> times;
  for (int i = 0; i < kTrials; ++i) {
    const std::string name = observer.Create(observer.Spec(absl::StrCat("clicking", i)));
    const absl::Time start = absl::Now();
    cluster.NameExecutors(0, 2);
    times.push_back(FromProto(observer.AwaitEnd(name).start_time()) - start);
    // Each trial starts just after a refresh, which is the worst moment.
    cluster.NameExecutors(0, 1);
    ASSERT_TRUE(Eventually([&] { return observer.PoolSize() == 1; }));
  }
  Report("Work for a replica added to the pool's name", times, absl::Seconds(10));
}

}  // namespace
}  // namespace steadyhand::testing
