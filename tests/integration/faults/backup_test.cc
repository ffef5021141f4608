#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "tests/integration/faults/scene.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

// The first block of commands under that heading of the manual.
std::string CommandsFor(const std::string& heading) {
  const std::string manual = Must(ReadFile(SourcePath("docs/backup.md")));
  const size_t start = manual.find('\n', manual.find("```sh", manual.find("## " + heading)));
  return manual.substr(start, manual.find("```", start) - start);
}

void RunCommands(Cluster& cluster, const std::filesystem::path& folder, const std::string& script) {
  const process::Finished run = Must(process::Run({.arguments = {"sh", "-ec", script},
                                                   .environment = cluster.DatabaseVariables(),
                                                   .directory = folder},
                                                  absl::Minutes(2)));
  if (run.status != 0) throw std::runtime_error(script + " fails: " + run.output);
}

void ExpectSameEvents(const std::vector<v1::Event>& restored, const std::vector<v1::Event>& first) {
  ASSERT_LE(restored.size(), first.size());
  for (size_t i = 0; i < restored.size(); ++i) {
    EXPECT_EQ(restored[i].SerializeAsString(), first[i].SerializeAsString());
  }
}

TEST(BackupTest, TheManualsCommandsRestoreAWholeHistoryFromWhileSessionsRan) {
  const TempDir folder;
  Scene scene({.planners = 1});
  Cluster& cluster = scene.cluster;
  Observer& observer = scene.observer;
  v1::CreateSessionRequest creation;
  creation.set_request_id("before-the-backup");
  *creation.mutable_spec() = observer.Spec("clicking");
  creation.mutable_spec()->set_business_key("invoice-1");
  v1::Goal& goal = *creation.mutable_spec()->mutable_goals(0);
  goal.set_commits(true);
  goal.add_checks()->mutable_command()->set_run("true");
  const std::string ended = Must(observer.TryCreate(creation)).name();
  ASSERT_THAT(scene.Finish(ended), Succeeded());
  const std::vector<v1::Event> ended_events = observer.History(ended);
  const v1::BlobRef picture = observer.History(ended, v1::Event::kBatchFinished)
                                  .front()
                                  .batch_finished()
                                  .results()
                                  .rbegin()
                                  ->frame()
                                  .image();
  const std::string running = scene.Create("endless");
  AwaitTyping(observer, "endless");

  RunCommands(cluster, folder.path(), CommandsFor("Backing up"));
  const int steps = observer.Get(running).steps();
  ASSERT_TRUE(Eventually([&] { return observer.Get(running).steps() > steps; }));
  observer.Cancel(running);
  scene.Finish(running);
  const std::vector<v1::Event> running_events = observer.History(running);
  // The application may read input until its desktop is replaced.
  ASSERT_TRUE(observer.AllExecutorsBecomeIdle());
  const std::string received = Received(observer, "endless");

  cluster.executors()[0].Stop();
  cluster.planners()[0].Stop();
  cluster.recorders()[0].Stop();
  RunCommands(cluster, folder.path(), R"(dropdb --force "$PGDATABASE")");
  RunCommands(cluster, folder.path(), CommandsFor("Restoring"));
  cluster.recorders()[0].Start();

  EXPECT_THAT(observer.History(ended), SizeIs(ended_events.size()));
  ExpectSameEvents(observer.History(ended), ended_events);
  EXPECT_EQ(Sha256Hex(observer.Blob(picture)), picture.sha256());
  // The session's row and its events are of one instant.
  const v1::Session restored = observer.Sessions().at(0);
  EXPECT_EQ(restored.state(), v1::SESSION_STATE_RUNNING);
  EXPECT_THAT(observer.History(running), SizeIs(restored.last_sequence()));
  ExpectSameEvents(observer.History(running), running_events);

  cluster.planners()[0].Start();
  observer.Cancel(running);
  cluster.executors()[0].Start();
  observer.AwaitEnd(running);
  EXPECT_EQ(Received(observer, "endless"), received);
  EXPECT_EQ(Must(observer.TryCreate(creation)).name(), ended);
  creation.set_request_id("after-the-restore");
  EXPECT_EQ(ReasonOf(observer.TryCreate(creation).status()), reasons::kBusinessKeyTaken);
  const std::string later = scene.Create("clicking-again");
  EXPECT_THAT(scene.Finish(later), Succeeded());

  std::vector<std::string> sealed;
  std::string last_hash;
  for (const v1::SignedEntry& stored : observer.Ledger()) {
    EXPECT_EQ(stored.entry().previous_hash(), last_hash);
    last_hash = Sha256Hex(stored.body());
    if (stored.entry().has_session_sealed()) sealed.push_back(stored.entry().session());
  }
  EXPECT_THAT(sealed, ElementsAre(ended, running, later));
}

}  // namespace
}  // namespace steadyhand::testing
