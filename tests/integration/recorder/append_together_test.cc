#include <future>

#include <absl/strings/str_cat.h>

#include "services/lib/session/blobs.h"
#include "services/planner/journal/journal.h"
#include "tests/integration/recorder/fixture.h"

namespace steadyhand::testing {
namespace {

class AppendTogetherTest : public RecorderTest {
 protected:
  std::vector<bool> SendTogether(const std::vector<wire::AppendRequest>& appends) {
    wire::AppendTogetherRequest request;
    request.mutable_appends()->Add(appends.begin(), appends.end());
    const auto response = Must(recorder_.Call(&Journal::AppendTogether, request));
    return {response.stored().begin(), response.stored().end()};
  }

  // Holds the session's row as a renewal does, until the connection commits or ends.
  std::unique_ptr<sql::Connection> HoldRow(const std::string& id) {
    auto db = Connect();
    Must(
        db->RunScript("BEGIN; UPDATE sessions SET owner = 'x' WHERE name = 'sessions/" + id + "'"));
    return db;
  }
};

TEST_F(AppendTogetherTest, StoresEachSessionsOwnEventsBlobsCostAndMessagesInOneCommit) {
  const wire::Blob shared = MakeBlob("shared", "text/plain");
  std::vector<wire::AppendRequest> appends;
  for (const std::string id : {"a", "b", "c"}) {
    Create(id, "webhooks { url: 'http://" + id + ".test' }", id == "c" ? "other" : "default");
    Claim();
    const std::string reply = absl::StrCat("model_replied { raw {", shared.ref().ShortDebugString(),
                                           "} usage { cost_micros: ", 1 << appends.size(), " } }");
    appends.push_back(Next(id, {kLeased, reply, id == "b" ? "wait_started {}" : kStep}));
    *appends.back().add_blobs() = shared;
  }
  Cancel("a");
  Cancel("b");
  // The second is not this session's to consume.
  for (const char* id : {"a", "b"}) appends[0].add_consumed_messages(Inbox(id).messages(0).id());

  // The second time, they are repeats.
  for (int i = 0; i < 2; ++i) EXPECT_EQ(SendTogether(appends), std::vector(3, true));
  EXPECT_EQ(Value("SELECT count(DISTINCT xmin::text) || ' ' || count(*) AS value FROM events "
                  "WHERE sequence > 1"),
            "1 9");
  EXPECT_EQ(Value("SELECT string_agg(concat_ws(' ', state, cost_micros, encode(lease_token, "
                  "'escape')), ', ' ORDER BY id) AS value FROM sessions"),
            "RUNNING 1 token-a, WAITING 2 token-b, RUNNING 4 token-c");
  EXPECT_EQ(Value("SELECT string_agg(tenant || cost_micros, ' ' ORDER BY tenant) AS value "
                  "FROM spending"),
            "default3 other4");
  EXPECT_EQ(Value("SELECT count(*) AS value FROM blobs"), "2");
  EXPECT_EQ(Value("SELECT count(*) AS value FROM blob_references"), "3");
  EXPECT_EQ(Value("SELECT string_agg(url, ' ') AS value FROM deliveries"), "http://b.test");
  EXPECT_EQ(Inbox("a").messages_size(), 0);
  EXPECT_EQ(Inbox("b").messages_size(), 1);
}

TEST_F(AppendTogetherTest, LeavesOutWhatIsWrongLockedOrAnEndAndStoresTheRest) {
  const Names left_out = {"malformed", "gap", "stale", "blobless", "ending", "locked"};
  for (const std::string& id : left_out) CreateAndClaim(id);
  CreateAndClaim("good");
  Yield("stale");
  const Log start = logs_["good"];
  const wire::AppendRequest rival = Next("good", {"step: 2"});
  logs_["good"] = start;
  wire::AppendRequest unknown;
  *unknown.mutable_claim() = Text<wire::Claim>("session { tenant: 'default' name: 'sessions/x' }");
  const std::string ref = MakeBlob("unsent", "text/plain").ref().ShortDebugString();
  const auto holder = HoldRow("locked");

  EXPECT_THAT(SendTogether({Next("malformed", {kStep, "hash: 'f00'"}),
                            Next("gap", {kStep, "sequence: 9"}), Next("stale", {kStep}),
                            Next("blobless", {"model_replied { raw {" + ref + "} }"}),
                            Next("ending", {kFailed}), Next("locked", {kStep}), unknown,
                            Next("good", {"step: 1"}), rival}),
              ::testing::ElementsAre(false, false, false, false, false, false, false, true, false));
  for (const std::string& id : left_out) EXPECT_EQ(ReadLog(id).events_size(), 1) << id;
  EXPECT_EQ(ReadLog("good").events(1).step(), 1);

  wire::AppendTogetherRequest crowd;
  for (int i = 0; i < 257; ++i) crowd.add_appends();
  EXPECT_THAT(recorder_.Call(&Journal::AppendTogether, crowd),
              IsError(Code::kInvalidArgument, "at most 256"));
}

TEST_F(AppendTogetherTest, APlannersSessionsShareCommitsAndGetTheirOwnAnswersPastStuckOnes) {
  constexpr int kSessions = 30;
  constexpr int kAppends = 10;
  planner::Journal journal(recorder_.journal_address());
  std::vector<std::unique_ptr<sql::Connection>> holders;
  std::vector<std::future<absl::Status>> stuck;
  // Enough to take every lane.
  for (const char* id : {"stuck1", "stuck2"}) {
    CreateAndClaim(id);
    holders.push_back(HoldRow(id));
    stuck.push_back(std::async(std::launch::async, [&journal, append = Next(id, {kStep})] {
      return journal.Append(append, {});
    }));
  }
  std::vector<std::vector<wire::AppendRequest>> appends(kSessions);
  for (int i = 0; i < kSessions; ++i) {
    const std::string id = absl::StrCat("s", i);
    CreateAndClaim(id);
    for (int n = 1; n <= kAppends; ++n)
      appends[i].push_back(Next(id, {n < kAppends ? kStep : kFailed}));
  }
  Yield("s0");

  InParallel(kSessions, [&](int i) {
    for (const wire::AppendRequest& append : appends[i]) {
      const absl::Status status = journal.Append(append, {});
      EXPECT_EQ(ReasonOf(status), i == 0 ? reasons::kStaleEpoch : "") << status;
    }
  });
  const int stored = (kSessions - 1) * kAppends;
  const std::string appended = " AS value FROM events WHERE sequence > 1";
  EXPECT_EQ(std::stoi(Value("SELECT count(*)" + appended)), stored);
  EXPECT_LT(std::stoi(Value("SELECT count(DISTINCT xmin::text)" + appended)), stored);
  EXPECT_EQ(std::stoi(Value("SELECT count(*) AS value FROM ledger WHERE kind = 'session_sealed'")),
            kSessions - 1);

  for (const auto& holder : holders) Must(holder->RunScript("COMMIT"));
  for (auto& append : stuck) Must(append.get());
  EXPECT_EQ(Session("stuck1").last_sequence(), 2);
  EXPECT_EQ(ReadLog("stuck2").owner(), "x");
}

}  // namespace
}  // namespace steadyhand::testing
