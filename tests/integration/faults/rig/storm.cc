#include "tests/integration/faults/rig/storm.h"

#include <future>
#include <iostream>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/wait.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "tests/integration/faults/rig/audit.h"
#include "tests/integration/faults/rig/saboteur.h"
#include "tests/support/checks.h"

namespace steadyhand::testing {
namespace {

constexpr int kFaultsAtOnce = 3;
constexpr int kStormExecutors = 3;
constexpr int kStormSteps = 3;

// No two steps of any two sessions type the same text.
constexpr char kStormScript[] = R"(
conversations:
  - capture: 'job(\d+)'
    turns:
      - repeat: 3
        calls:
          - {name: left_click, input: {coordinate: [100, 100]}}
          - {name: type, input: {text: "job{1}step{round}"}}
          - {name: key, input: {text: Return}}
      - text: Done.
)";

std::string ScriptedInputs(const std::string& task) {
  std::string inputs = "launch";
  for (int step = 1; step <= kStormSteps; ++step)
    absl::StrAppend(&inputs, "click 100 100", task, "step", step, "Return");
  return inputs;
}

// Runs one session after another until `stop`, and returns their names.
std::vector<std::string> KeepCalling(Observer& observer, std::atomic<int>& jobs,
                                     const std::stop_token& stop) {
  std::vector<std::string> acknowledged;
  while (!stop.stop_requested()) {
    acknowledged.push_back(observer.Create(observer.Spec(absl::StrCat("job", ++jobs))));
    observer.AwaitEnd(acknowledged.back());
  }
  return acknowledged;
}

// Returns the sessions that were acknowledged, once they have ended.
std::vector<std::string> Rage(const std::vector<Fault>& plan, Observer& observer,
                              Saboteur& saboteur) {
  std::atomic<int> jobs = 0;
  std::atomic<size_t> next = 0;
  std::stop_source calm;
  std::vector<std::future<std::vector<std::string>>> callers;
  // One more than there are executors, so that there is a queue.
  for (int i = 0; i <= kStormExecutors; ++i) {
    callers.push_back(std::async(std::launch::async, KeepCalling, std::ref(observer),
                                 std::ref(jobs), calm.get_token()));
  }
  std::vector<std::future<void>> lanes(kFaultsAtOnce);
  for (auto& lane : lanes) {
    lane = std::async(std::launch::async, [&] {
      for (size_t mine = next++; mine < plan.size(); mine = next++) saboteur.Inflict(plan[mine]);
    });
  }
  for (const auto& lane : lanes) lane.wait();
  calm.request_stop();
  std::vector<std::string> acknowledged;
  for (auto& caller : callers) std::ranges::move(caller.get(), std::back_inserter(acknowledged));
  for (auto& lane : lanes) lane.get();
  return acknowledged;
}

// Checks one session, and adds it to the counts.
void Judge(const v1::Session& session, Observer& observer, const Saboteur& saboteur,
           std::map<std::string, int>& counts) {
  const std::string& task = session.spec().goals(0).task();
  SCOPED_TRACE(absl::StrCat(task, ", ", session.name(), ": ", session.result().ShortDebugString()));
  const std::vector<v1::Event> history = observer.History(session.name());
  const std::vector<std::string> received = observer.Inputs(task);
  EXPECT_THAT(Audit(history, received), ::testing::IsEmpty());

  absl::Time leased;
  std::set<int64_t> epochs;
  for (const v1::Event& event : history) {
    if (event.has_desktop_leased()) leased = FromProto(event.time());
    if (event.has_desktop_lost()) ++counts["moves to another desktop"];
    if (event.epoch() > 0) epochs.insert(event.epoch());
  }
  counts["takeovers"] += static_cast<int>(epochs.size()) - 1;
  counts["inputs received"] += static_cast<int>(received.size());
  ++counts[v1::SessionState_Name(session.state())];

  if (session.state() == v1::SESSION_STATE_SUCCEEDED) {
    EXPECT_EQ(absl::StrJoin(received, ""), ScriptedInputs(task));
  } else if (session.state() == v1::SESSION_STATE_CANCELLED) {
    EXPECT_TRUE(saboteur.Cancelled(session.name()));
  } else {
    ASSERT_EQ(v1::FailureReason_Name(session.result().failure_reason()),
              "FAILURE_REASON_DESKTOP_LOST");
    EXPECT_TRUE(saboteur.Destroyed(observer.ExecutorOf(session.name()), leased,
                                   FromProto(session.end_time())))
        << "it failed although its executor was not lost";
  }
}

}  // namespace

void RunStorm(PlanOptions options) {
  if (const char* seed = std::getenv("STEADYHAND_TEST_SEED")) options.seed = std::stoul(seed);
  std::cout << options.faults << " faults from seed " << options.seed << std::endl;
  const absl::Time start = SteadyNow();
  // A used lease keeps its ten minutes of grace, so one that is free at the end was released.
  Cluster cluster(
      {.script = kStormScript,
       .recorders = 2,
       .executors = kStormExecutors,
       .timers = absl::StrCat(
           "{claim: 1s, executor_patience: ", absl::FormatDuration(kExecutorPatience), "}"),
       .executor_flags = {"--unused-lease-timeout", "1500ms", "--renewal-timeout", "1s"}});
  Observer observer(cluster);
  Saboteur saboteur(cluster, observer);
  const std::vector<std::string> acknowledged = Rage(PlanFaults(options), observer, saboteur);

  EXPECT_TRUE(observer.AllExecutorsBecomeIdle()) << "a lease was not freed";
  for (auto* tier : {&cluster.planners(), &cluster.recorders()}) {
    for (Program& program : *tier)
      EXPECT_NE(program.pid(), 0) << program.name() << " has died by itself";
  }
  std::vector<std::string> recorded;
  std::map<std::string, int> counts;
  for (const v1::Session& session : observer.Sessions()) {
    recorded.push_back(session.name());
    Judge(session, observer, saboteur, counts);
  }
  EXPECT_THAT(recorded, ::testing::UnorderedElementsAreArray(acknowledged));

  const auto pairs = absl::PairFormatter(": ");
  std::cout << "Faults: " << absl::StrJoin(saboteur.tally(), ", ", pairs) << '\n'
            << recorded.size() << " sessions in "
            << absl::Trunc(SteadyNow() - start, absl::Seconds(1)) << ". "
            << absl::StrJoin(counts, ", ", pairs) << std::endl;
}

}  // namespace steadyhand::testing
