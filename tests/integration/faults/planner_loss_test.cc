#include <future>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "tests/integration/faults/scene.h"

namespace steadyhand::testing {
namespace {

void ExpectTakeoverInLongTyping(Scene& scene, void (Program::*end_owner)()) {
  Hold answer = scene.HoldInTurn(1, "after Perform");
  const std::string name = scene.Create("typing", kSlowLogger);
  AwaitTyping(scene.observer, "typing");
  (scene.observer.PlannerOf(name).*end_owner)();
  answer.Drop();

  EXPECT_THAT(scene.Finish(name), Succeeded());
  EXPECT_EQ(Received(scene.observer, "typing"), AllOfTyping());
  EXPECT_GT(scene.observer.History(name, v1::Event::kBatchFinished).at(1).epoch(),
            scene.observer.History(name, v1::Event::kBatchStarted).at(1).epoch());
  // The new owner sent back reasoning that is signed against the old owner's messages.
  const std::vector<ModelRequest> requests = scene.cluster.model().Requests();
  for (const ModelRequest& request : requests) EXPECT_EQ(request.status, 200) << request.error;
  const ModelRequest& before_the_verifiers = requests.at(requests.size() - 2);
  EXPECT_THAT(before_the_verifiers.body, HasSubstr("\"signature\""));
  EXPECT_THAT(scene.observer.History(name, v1::Event::kConversationPruned), IsEmpty());
}

TEST(PlannerLossTest, AKillInLongTypingLeavesTheTextOnceAndTheConversationValid) {
  Scene scene({});
  ExpectTakeoverInLongTyping(scene, &Program::Kill);
}

TEST(PlannerLossTest, SigtermInLongTypingHandsOverWithoutWaitingForTheClaim) {
  Scene scene({.timers = "{claim: 1h}"});
  ExpectTakeoverInLongTyping(scene, &Program::Terminate);
}

TEST(PlannerLossTest, LostRepliesRepeatNoSessionClickOrEvent) {
  Scene scene({.planners = 1, .timers = "{}"});
  Hold created(scene.cluster.network(), "after Submit");
  Hold clicked = scene.HoldInTurn(1, "after Perform");
  Hold recorded = scene.HoldInTurn(1, "after Append batch_finished");
  std::future<std::string> name =
      std::async(std::launch::async, [&] { return scene.Create("clicking"); });
  for (Hold* reply : {&created, &clicked, &recorded}) {
    reply->Await();
    reply->Drop();
  }

  EXPECT_THAT(scene.Finish(name.get()), Succeeded());
  EXPECT_EQ(Received(scene.observer, "clicking"), kAllOfClicking);
  EXPECT_THAT(scene.observer.Sessions(), SizeIs(1));
}

TEST(PlannerLossTest, AFrozenPlannerThatWakesAfterACancelCanDoNothing) {
  Scene scene({});
  Hold click = scene.HoldInTurn(1, "before Perform");
  const std::string name = scene.Create("clicking");
  Program& sleeper = *click.Await().caller;
  // The successor's own attempts at the click are lost, so that the cancel finds it unsent.
  Program& executor = scene.cluster.executors()[0];
  executor.set_link(Link::kRefusing);
  sleeper.Freeze();
  Hold fence(scene.cluster.network(), "before Fence");
  Hold fenced(scene.cluster.network(), "after Fence",
              [](const Passage& passage) { return passage.answer.ok(); });
  scene.observer.Cancel(name);
  fence.Await();
  executor.set_link(Link::kUp);
  fence.Pass();
  fenced.Await();

  // The lease still stands, and the click is next in its chain: only the fence is in its way.
  Hold answer(scene.cluster.network(), "after Perform");
  sleeper.Wake();
  click.Pass();
  EXPECT_EQ(ReasonOf(answer.Await().answer), reasons::kStaleEpoch);
  answer.Pass();
  fenced.Pass();

  EXPECT_THAT(scene.Finish(name), EndedAs(v1::SESSION_STATE_CANCELLED));
  EXPECT_EQ(scene.LastOutcome(name), v1::OUTCOME_SKIPPED);
  EXPECT_TRUE(scene.observer.AllExecutorsBecomeIdle());
  EXPECT_EQ(Received(scene.observer, "clicking"), "launch");
}

TEST(PlannerLossTest, AnotherPlannerFreesTheDesktopOfAnEndedSession) {
  Scene scene({});
  Hold ended(scene.cluster.network(), "after Append session_ended");
  const std::string name = scene.Create("clicking");
  ended.Await().caller->Kill();
  ended.Drop();

  EXPECT_THAT(scene.Finish(name), Succeeded());
  EXPECT_TRUE(scene.observer.AllExecutorsBecomeIdle());
}

TEST(PlannerLossTest, TheLeasesOfAKilledHolderExpireOnEveryExecutor) {
  Scene scene({.planners = 1, .executors = 2, .executor_flags = {"--lease-grace", "3s"}});
  std::vector<std::string> names;
  for (const char* task : {"endless1", "endless2"}) {
    names.push_back(scene.Create(task));
    AwaitTyping(scene.observer, task);
  }
  scene.cluster.planners()[0].Kill();
  EXPECT_TRUE(scene.observer.AllExecutorsBecomeIdle());

  scene.cluster.planners()[0].Start();
  for (const std::string& name : names) {
    EXPECT_THAT(scene.Finish(name), FailedAs(v1::FAILURE_REASON_DESKTOP_LOST));
  }
  EXPECT_THAT(scene.Finish(scene.Create("clicking")), Succeeded());
}

}  // namespace
}  // namespace steadyhand::testing
