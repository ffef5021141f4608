#include <csignal>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/files.h"
#include "services/recorder/notice_hub.h"
#include "services/recorder/sql/settings.h"
#include "services/recorder/store/locks.h"
#include "tests/integration/recorder/fixture.h"
#include "tests/support/freeze.h"

namespace steadyhand::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr char kEverything[] = "everything: true";
constexpr char kQueue[] = "queue: true";
constexpr char kLogOfA[] = "log { tenant: 'default' name: 'sessions/a' }";

class ServiceTest : public RecorderTest {
 protected:
  static Reader<wire::Notice> Watch(Recorder& recorder) {
    return {*recorder.journal, &Journal::WatchNotices, wire::WatchNoticesRequest()};
  }
  static Reader<v1::Event> Follow(Recorder& recorder, const std::string& request) {
    return {*recorder.history, &History::FollowEvents, Text<v1::FollowEventsRequest>(request)};
  }

  std::string UrlWith(const std::string& query) const {
    const std::string url = postgres_.Url(port_);
    return absl::StrCat(url, absl::StrContains(url, '?') ? "&" : "?", query);
  }

  // Returns once the stream's recorder hears PostgreSQL, with no earlier notice still on its way.
  void AwaitListening(Reader<wire::Notice>& notices) {
    ASSERT_TRUE(Eventually([&] {
      Value("SELECT notice('inbox', 'probe') AS value");
      const std::vector<wire::Notice> items = notices.items();
      return !items.empty() && items.back().has_inbox();
    }));
    ASSERT_TRUE(notices.Receives("inbox { name: 'probe' }"));
  }
};

TEST_F(ServiceTest, EveryRecorderTellsOfWhatAnotherCommitted) {
  auto notices = Watch(Second());
  AwaitListening(notices);
  EXPECT_TRUE(notices.items().at(0).everything());
  Create("a");
  EXPECT_TRUE(notices.Receives(kQueue));
  Claim();
  EXPECT_TRUE(notices.Receives(kLogOfA));
  Append("a", {kLeased});
  EXPECT_TRUE(notices.Receives(kLogOfA) && notices.Receives(kQueue));
  Yield("a");
  EXPECT_TRUE(notices.Receives(kLogOfA) && notices.Receives(kQueue));
  Cancel("a");
  EXPECT_TRUE(notices.Receives("inbox { tenant: 'default' name: 'sessions/a' }") &&
              notices.Receives(kQueue));
  Claim();
  EXPECT_TRUE(notices.Receives(kLogOfA));
  Append("a", {kCancelled});
  EXPECT_TRUE(notices.Receives(kLogOfA) && notices.Receives(kQueue));
  Must(Submit("pause_queue {}"));
  Must(Submit("resume_queue {}"));
  EXPECT_TRUE(notices.Receives(kQueue));
}

TEST(NoticeHubTest, ASubscriberThatFallsBehindIsToldToReadEverything) {
  recorder::NoticeHub hub;
  recorder::NoticeHub::Subscription subscription(hub);
  Must(subscription.Await(absl::ZeroDuration()));
  for (size_t i = 0; i <= recorder::NoticeHub::kMaxPending; ++i)
    hub.Publish(Text<wire::Notice>(kQueue));
  const std::vector<wire::Notice> notices = Must(subscription.Await(absl::ZeroDuration()));
  ASSERT_EQ(notices.size(), 1);
  EXPECT_TRUE(notices[0].everything());
}

TEST_F(ServiceTest, FollowsASessionToItsEndAndEndsStreamsWhenItStops) {
  CreateAndClaim("a");
  CreateAndClaim("b");
  Append("a", Names(1200, kStep));
  auto events = Follow(Second(), "session: 'sessions/a' after_sequence: 1");
  ASSERT_TRUE(Eventually([&] { return events.items().size() == 1200; }));
  Append("a", {kStep});
  Append("a", {kSucceeded});
  Must(events.AwaitEnd());
  int64_t sequence = 1;
  for (const v1::Event& event : events.items()) ASSERT_EQ(event.sequence(), ++sequence);
  EXPECT_EQ(sequence, 1203);
  Must(Follow(recorder_, "session: 'sessions/a' after_sequence: 9223372036854775807").AwaitEnd());
  EXPECT_THAT(Follow(recorder_, "session: 'sessions/c'").AwaitEnd(),
              FailsWith(Code::kNotFound, reasons::kSessionNotFound));
  EXPECT_THAT(Follow(recorder_, "session: 'sessions/a' after_sequence: -1").AwaitEnd(),
              IsError(Code::kInvalidArgument, "negative"));

  auto unfinished = Follow(recorder_, "session: 'sessions/b'");
  auto notices = Watch(recorder_);
  ASSERT_TRUE(notices.Receives(kEverything) &&
              Eventually([&] { return !unfinished.items().empty(); }));
  EXPECT_EQ(recorder_.process->Stop(SIGTERM, absl::Seconds(30)), 0);
  EXPECT_THAT(unfinished.AwaitEnd(), IsError(Code::kUnavailable, ""));
  EXPECT_THAT(notices.AwaitEnd(), IsError(Code::kUnavailable, ""));
}

TEST_F(ServiceTest, LosesNothingWhenBothAreKilledAndTheRecorderStartsFirst) {
  CreateAndClaim("a");
  Append("a", {kLeased});
  const std::string before = ReadLog("a").SerializeAsString();
  recorder_.process->Stop(SIGKILL, absl::Seconds(30));
  server_->Stop(SIGKILL, absl::Seconds(30));

  recorder_.Start();
  // It answers a call, so its ports are open.
  ASSERT_TRUE(Eventually([&] {
    return absl::StrContains(recorder_.Call(&Journal::ReadSession, Key("a")).status().message(),
                             "not yet");
  }));
  EXPECT_FALSE(recorder_.IsServing());
  StartPostgres();
  recorder_.AwaitServing();
  EXPECT_EQ(ReadLog("a").SerializeAsString(), before);
  Append("a", {kSucceeded});
}

TEST_F(ServiceTest, IsUnavailableOnlyWhilePostgresIsAway) {
  CreateAndClaim("a");
  auto notices = Watch(recorder_);
  AwaitListening(notices);
  server_->Stop(local::Postgres::kStopSignal, absl::Seconds(30));
  StartPostgres();
  // The pool's connections are dead, which no caller notices.
  Append("a", {kStep});
  EXPECT_TRUE(notices.Receives(kEverything));

  server_->Stop(SIGQUIT, absl::Seconds(30));
  const wire::AppendRequest request = Next("a", {kSucceeded});
  EXPECT_THAT(Send(request), IsError(Code::kUnavailable, "PostgreSQL"));
  StartPostgres();
  Must(Send(request));
  EXPECT_EQ(ReadLog("a").events_size(), 3);
}

TEST_F(ServiceTest, GivesUpOnFrozenConnections) {
  CreateAndClaim("a");
  auto notices = Watch(recorder_);
  AwaitListening(notices);
  const sql::Rows backends = Must(Connect()->Query(
      "SELECT pid FROM pg_stat_activity WHERE application_name = 'steadyhand-recorder'"));
  const auto signal_backends = [&](int signal) {
    for (const sql::Row& row : backends) kill(static_cast<pid_t>(row.Int("pid")), signal);
  };
  signal_backends(SIGSTOP);
  const absl::Cleanup wake = [&] { signal_backends(SIGCONT); };

  const wire::AppendRequest request = Next("a", {kStep});
  EXPECT_THAT(Send(request), IsError(Code::kUnavailable, "does not answer"));
  Must(Send(request));
  EXPECT_TRUE(notices.Receives(kEverything));
}

TEST_F(ServiceTest, AFrozenRecorderLosesItsLocks) {
  Create("a");
  Recorder& frozen = Second();
  std::jthread caller;
  const auto db = Connect();
  Must(db->Transact([&] {
    Must(recorder::Acquire(*db, recorder::Lock::kAdmission));
    caller =
        std::jthread([&] { frozen.Call(&Journal::ClaimSessions, ClaimRequest()).IgnoreError(); });
    EXPECT_TRUE(Eventually(
        [&] { return Value("SELECT count(*) AS value FROM pg_locks WHERE NOT granted") == "1"; }));
    Freeze(*frozen.process);
    return absl::OkStatus();
  }));
  EXPECT_TRUE(Eventually([&] {
    const auto claimed = recorder_.Call(&Journal::ClaimSessions, ClaimRequest());
    return claimed.ok() && claimed->sessions_size() == 1;
  }));
  frozen.process->Signal(SIGCONT);
  caller.join();
  EXPECT_EQ(Value("SELECT epoch AS value FROM sessions"), "1");
}

TEST_F(ServiceTest, ErrorsThatMayPassAreUnavailableAndWriteNothing) {
  CreateAndClaim("a");
  const wire::AppendRequest request = Next("a", {kLeased, kSucceeded});
  const auto db = Connect();
  for (const char* error :
       {"disk_full", "out_of_memory", "io_error", "deadlock_detected", "serialization_failure",
        "query_canceled", "lock_not_available", "read_only_sql_transaction", "cannot_connect_now",
        "program_limit_exceeded"}) {
    Must(db->RunScript(absl::StrCat(
        "CREATE OR REPLACE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ",
        error,
        "; END'; "
        "CREATE TRIGGER fail BEFORE UPDATE ON brakes EXECUTE FUNCTION fail()")));
    EXPECT_THAT(Send(request), IsError(Code::kUnavailable, error));
    EXPECT_EQ(ReadLog("a").events_size(), 1);
    Must(db->RunScript("DROP TRIGGER fail ON brakes"));
  }
  Must(Send(request));
}

TEST_F(ServiceTest, RecordersThatStartTogetherMigrateOnceAndRefuseANewerSchema) {
  Must(Connect()->RunScript("DROP SCHEMA public CASCADE; CREATE SCHEMA public"));
  Recorder twins[] = {Recorder(postgres_.Url(port_)), Recorder(postgres_.Url(port_))};
  for (Recorder& twin : twins) twin.Start();
  for (Recorder& twin : twins) twin.AwaitServing();
  Must(twins[0].Call(&Journal::Submit, Creation("a")));
  EXPECT_THAT(Claim(), ElementsAre("a"));

  Must(Connect()->RunScript("INSERT INTO schema_migrations VALUES (9999)"));
  Must(WriteFile(temp_.path() / "url", postgres_.Url(port_) + "\n"));
  process::Command command = Recorder("").Command();
  command.arguments.push_back("--database-url-file=" + (temp_.path() / "url").string());
  const process::Finished run = Must(process::Run(command, absl::Seconds(60)));
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.output, HasSubstr("schema version 9999"));
}

TEST_F(ServiceTest, SaysWhyADatabaseIsUnfitAndLeavesOtherProgramsTablesAlone) {
  const auto db = Connect();
  Must(db->RunScript("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0"));
  Must(db->RunScript(R"sql(
    CREATE SCHEMA theirs; CREATE TABLE theirs.schema_migrations AS SELECT 3::bigint AS version;
    CREATE ROLE guest; GRANT USAGE ON SCHEMA theirs TO guest;
    CREATE SCHEMA ours AUTHORIZATION guest)sql"));
  const auto complaint = [&](const std::string& query) {
    return Must(process::Run(Recorder(UrlWith(query)).Command(), absl::Seconds(60))).output;
  };
  EXPECT_THAT(complaint("dbname=latin"), HasSubstr("has the encoding LATIN1"));
  EXPECT_THAT(complaint("options=-csearch_path%3Dtheirs"), HasSubstr("needs an empty schema"));

  // As on a managed server, the role is no superuser.
  Recorder guest(UrlWith("options=-csearch_path%3Dours,theirs%20-crole%3Dguest"));
  guest.Start();
  guest.AwaitServing();
  Must(guest.Call(&Journal::Submit, Creation("a")));
  EXPECT_EQ(Value("SELECT name AS value FROM ours.sessions"), "sessions/a");
  EXPECT_EQ(Value("SELECT sum(version) AS value FROM theirs.schema_migrations"), "3");
}

TEST_F(ServiceTest, OverridesTheServersSettingsAndTakesNoStandby) {
  sql::Watchdog watchdog;
  const auto open = [&](const std::string& query) {
    return sql::Connection::Open(Must(sql::ConnectionString(UrlWith(query))), watchdog);
  };
  const sql::Rows rows =
      Must(Must(open("options=-cbytea_output%3Descape"))->Query("SHOW bytea_output"));
  EXPECT_EQ(rows.at(0).String("bytea_output"), "hex");

  // Only what a session has set itself outlasts a reload of the server's settings.
  for (const auto& [given, used] : std::map<std::string, std::string>{
           {"off", "on"}, {"local", "on"}, {"on", "on"}, {"remote_apply", "remote_apply"}}) {
    const sql::Rows setting =
        Must(Must(open("options=-csynchronous_commit%3D" + given))
                 ->Query("SELECT * FROM pg_settings WHERE name = 'synchronous_commit'"));
    EXPECT_EQ(setting.at(0).String("setting"), used) << given;
    EXPECT_EQ(setting.at(0).String("source"), "session") << given;
  }

  Must(Connect()->RunScript("COPY (SELECT) TO PROGRAM 'cat >standby.signal'"));
  server_->Stop(SIGINT, absl::Seconds(60));
  StartPostgres();
  ASSERT_EQ(Value("SELECT pg_is_in_recovery() AS value"), "t");
  EXPECT_THAT(open("sslmode=disable"), IsError(Code::kUnavailable, "hot standby"));
}

TEST(RecorderProgramTest, NamesABadUrlWithoutRepeatingIt) {
  for (const char* url : {"", "postgresql://user:hunter%zz@127.0.0.1/db"}) {
    const process::Finished run = Must(process::Run(Recorder(url).Command(), absl::Seconds(60)));
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.output, HasSubstr("database URL"));
    EXPECT_THAT(run.output, Not(HasSubstr("hunter")));
  }
}

TEST_F(RecorderTest, LogsTheWarningsOfPostgresAsJson) {
  sql::Watchdog watchdog;
  const auto db = Must(sql::Connection::Open(postgres_.Url(port_), watchdog));
  db->SetTimeout(absl::Minutes(1));
  ::testing::internal::CaptureStderr();
  const absl::Status status = db->RunScript(
      "DO $$ BEGIN RAISE NOTICE 'chat'; RAISE WARNING 'old' USING DETAIL = 'row'; END $$");
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              ::testing::MatchesRegex(R"(\{[^{]*"PostgreSQL warns","error":"WARNING: +old"\}.)"));
  Must(status);
}

}  // namespace
}  // namespace steadyhand::testing
