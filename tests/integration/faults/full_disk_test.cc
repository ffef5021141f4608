#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "tests/integration/faults/rig/small_disk.h"
#include "tests/integration/faults/scene.h"

namespace steadyhand::testing {
namespace {

constexpr char kDiskIsFull[] = "the database's disk is full";

bool LogsAFullDisk(const std::filesystem::path& log, const std::string& session) {
  const std::string text = Must(ReadFile(log));
  return std::ranges::any_of(
      std::vector<std::string>(absl::StrSplit(text, '\n')), [&](const std::string& line) {
        return absl::StrContains(line, kDiskIsFull) && absl::StrContains(line, session);
      });
}

TEST(FullDiskTest, PausesASessionWithAClearErrorAndLosesNothing) {
  const TempDir mount_point;
  const absl::StatusOr<SmallDisk> disk = SmallDisk::Mount(mount_point.path());
  if (absl::IsUnimplemented(disk.status())) GTEST_SKIP() << disk.status().message();
  Must(disk.status());
  Scene scene({.planners = 1, .database_folder = disk->path() / "postgres"});
  Observer& observer = scene.observer;
  const std::string name = scene.Create("endless");
  AwaitTyping(observer, "endless");

  // Again and again, since PostgreSQL may give some space back.
  ASSERT_TRUE(Eventually([&] {
    disk->Fill();
    return LogsAFullDisk(scene.cluster.LogPath("planner-0"), name);
  }));
  // Once it has none left to give, nothing is recorded for two claims' time, and nothing is sent.
  v1::Session paused;
  std::string received;
  Network& network = scene.cluster.network();
  ASSERT_TRUE(Eventually([&] {
    disk->Fill();
    paused = observer.Get(name);
    received = Received(observer, "endless");
    const int renewals = network.Count("after Renew");
    return Eventually([&] { return network.Count("after Renew") >= renewals + 10; }) &&
           observer.Get(name).last_sequence() == paused.last_sequence() &&
           Received(observer, "endless") == received;
  }));
  EXPECT_EQ(paused.state(), v1::SESSION_STATE_RUNNING);
  // Too large for what is left of any page, however it is compressed.
  v1::CreateSessionRequest creation;
  creation.set_request_id("while-full");
  *creation.mutable_spec() = observer.Spec("clicking");
  creation.mutable_spec()->set_instructions(RandomHex(8000));
  EXPECT_THAT(observer.TryCreate(creation), IsError(absl::StatusCode::kUnavailable, kDiskIsFull));

  disk->Free();
  EXPECT_TRUE(Eventually([&] { return observer.Get(name).steps() > paused.steps() + 2; }));
  observer.Cancel(name);
  EXPECT_THAT(scene.Finish(name), EndedAs(v1::SESSION_STATE_CANCELLED));
  const std::string all = Received(observer, "endless");
  std::string expected = "launch";
  for (int round = 1; expected.size() < all.size(); ++round) absl::StrAppend(&expected, "n", round);
  EXPECT_GT(all.size(), received.size());
  EXPECT_THAT(expected, ::testing::StartsWith(all));

  EXPECT_THAT(scene.Finish(Must(observer.TryCreate(creation)).name()), Succeeded());
  EXPECT_THAT(observer.Sessions(), SizeIs(2));
}

}  // namespace
}  // namespace steadyhand::testing
