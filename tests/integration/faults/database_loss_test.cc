#include "tests/integration/faults/scene.h"

namespace steadyhand::testing {
namespace {

TEST(DatabaseLossTest, SessionsPauseKeepTheirDesktopsAndOutliveTheirPlanner) {
  Scene scene({.planners = 1});
  Network& network = scene.cluster.network();
  Hold intent = scene.HoldInTurn(2, "before Append batch_started");
  const std::string name = scene.Create("clicking");
  intent.Await();
  scene.cluster.postgres().Kill();
  intent.Pass();

  // For two claims' time the lease is renewed, and the click whose intent is unrecorded waits.
  const int renewals = network.Count("after Renew");
  EXPECT_TRUE(Eventually([&] { return network.Count("after Renew") >= renewals + 10; }));
  EXPECT_EQ(Received(scene.observer, "clicking"), "launchclick 100 100");

  scene.cluster.planners()[0].Kill();
  scene.cluster.planners()[0].Start();
  scene.cluster.postgres().Start();
  EXPECT_THAT(scene.Finish(name), Succeeded());
  EXPECT_EQ(Received(scene.observer, "clicking"), kAllOfClicking);
}

// Backs the database up at `backup_point`, and restores it once both clicks have been made.
void ExpectDivergence(Scene& scene, Hold& backup_point) {
  Hold second_click = scene.HoldInTurn(2, "after Perform");
  const std::string name = scene.Create("clicking");
  backup_point.Await();
  // With no planner, the session stands still for however long the copy takes.
  scene.cluster.planners()[0].Kill();
  backup_point.Drop();
  scene.cluster.BackUpDatabase();
  scene.cluster.planners()[0].Start();
  second_click.Await();
  scene.cluster.RestoreDatabase();
  second_click.Pass();

  const v1::Session session = scene.observer.AwaitEnd(name);
  EXPECT_THAT(session, FailedAs(v1::FAILURE_REASON_RECORD_DIVERGED));
  EXPECT_TRUE(session.result().input_sent());
  EXPECT_TRUE(scene.observer.AllExecutorsBecomeIdle());
  EXPECT_EQ(Received(scene.observer, "clicking"), kAllOfClicking);
}

TEST(DatabaseLossTest, ARestoreToAnEarlierStepFailsTheSessionInsteadOfClickingAgain) {
  Scene scene({.planners = 1});
  Hold backup_point = scene.HoldInTurn(1, "before Append batch_started");
  ExpectDivergence(scene, backup_point);
}

TEST(DatabaseLossTest, ARestoreToBeforeTheLeaseDoesNotRunTheSessionOnAnotherExecutor) {
  Scene scene({.planners = 1, .executors = 2});
  Hold backup_point(scene.cluster.network(), "before Acquire");
  ExpectDivergence(scene, backup_point);
}

TEST(DatabaseLossTest, ARestoreToBeforeTheClaimIsFoundOutThoughNoExecutorIsIdle) {
  Scene scene({.planners = 1, .executors = 1});
  Hold backup_point(scene.cluster.network(), "before ClaimSessions");
  ExpectDivergence(scene, backup_point);
}

}  // namespace
}  // namespace steadyhand::testing
