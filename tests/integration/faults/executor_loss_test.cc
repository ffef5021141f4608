#include "tests/integration/faults/scene.h"

namespace steadyhand::testing {
namespace {

TEST(ExecutorLossTest, ARestartAtTheSameAddressLeavesTypingInDoubtAndEndsTheSession) {
  Scene scene({.planners = 1, .timers = "{}"});
  Hold answer = scene.HoldInTurn(1, "after Perform");
  const std::string name = scene.Create("typing", kSlowLogger);
  AwaitTyping(scene.observer, "typing");
  scene.cluster.executors()[0].Kill();
  scene.cluster.executors()[0].Start();
  answer.Drop();

  EXPECT_THAT(scene.Finish(name), FailedAs(v1::FAILURE_REASON_DESKTOP_LOST));
  EXPECT_EQ(scene.LastOutcome(name), v1::OUTCOME_UNKNOWN);
  EXPECT_THAT(scene.cluster.model().Requests(), SizeIs(1));
  EXPECT_THAT(scene.Finish(scene.Create("clicking")), Succeeded());
}

TEST(ExecutorLossTest, BeforeAnyInputASessionLeasesAgainAndALateReleaseSparesTheNewLease) {
  Scene scene({.planners = 1, .timers = "{}"});
  Network& network = scene.cluster.network();
  Hold leased(network, "after Append desktop_leased");
  Hold release(network, "before Release");
  Hold released(network, "after Release");
  Hold click = scene.HoldInTurn(1, "before Perform");
  const std::string name = scene.Create("clicking");
  leased.Await();
  scene.cluster.executors()[0].Kill();
  scene.cluster.executors()[0].Start();
  leased.Pass();

  release.Await();
  click.Await();
  release.Pass();
  released.Await();
  click.Pass();

  EXPECT_THAT(scene.Finish(name), Succeeded());
  EXPECT_THAT(scene.observer.History(name, v1::Event::kDesktopLost), ::testing::Not(IsEmpty()));
  EXPECT_EQ(Received(scene.observer, "clicking"), kAllOfClicking);
}

TEST(ExecutorLossTest, OneThatStaysOutOfReachFailsItsSessionAndIsFreedWhenItIsBack) {
  Scene scene({.planners = 1, .executors = 2, .timers = "{claim: 1s, executor_patience: 1s}"});
  Hold clicked = scene.HoldInTurn(1, "after Perform");
  const std::string name = scene.Create("clicking");
  Program& executor = *clicked.Await().callee;
  executor.set_link(Link::kRefusing);
  clicked.Pass();

  // The other executor is idle, but input has been sent.
  EXPECT_THAT(scene.Finish(name), FailedAs(v1::FAILURE_REASON_DESKTOP_LOST));
  EXPECT_EQ(scene.LastOutcome(name), v1::OUTCOME_UNKNOWN);
  executor.set_link(Link::kUp);
  EXPECT_TRUE(scene.observer.AllExecutorsBecomeIdle());
  EXPECT_EQ(Received(scene.observer, "clicking"), "launchclick 100 100");
}

}  // namespace
}  // namespace steadyhand::testing
