#include "services/lib/session/blobs.h"
#include "tests/integration/recorder/history_fixture.h"

namespace steadyhand::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class RetentionTest : public HistoryTest {
 protected:
  // An event that names the blob, with the blob.
  wire::AppendRequest Storing(const std::string& id, const std::string& bytes,
                              const std::string& type = "image/png") {
    const wire::Blob blob = MakeBlob(bytes, type);
    wire::AppendRequest request =
        Next(id, {"batch_finished { results { file { " + blob.ref().DebugString() + " } } }"});
    *request.add_blobs() = blob;
    return request;
  }
  // Ends a session that many days ago.
  void End(const std::string& id, int days, const std::string& ending = kSucceeded) {
    const int64_t time = absl::ToUnixSeconds(absl::Now() - absl::Hours(24) * days);
    Append(id, {absl::StrCat("time { seconds: ", time, " } ", ending)});
  }
  // The stored blobs' bytes, in order.
  std::string Blobs() {
    return Value(
        "SELECT string_agg(convert_from(data, 'UTF8'), ' ' ORDER BY data) AS value FROM blobs");
  }
  bool Swept() { return Value("SELECT count(*) AS value FROM purges") == "0"; }
  absl::Status Delete(const std::string& id) {
    return Ask(&History::DeleteSession, "name: 'sessions/" + id + "'").status();
  }
};

TEST_F(RetentionTest, ImagesAndEventsExpireApartAndOnlyWhatIsDue) {
  for (const std::string id : {"ancient", "old", "new", "doubted", "held", "running"}) {
    CreateAndClaim(id);
    Must(Send(Storing(id, id + ".png")));
    Must(Send(Storing(id, "shared.png")));
  }
  Must(Send(Storing("old", "old.txt", "text/plain")));
  Must(Send(Storing("old", "output.png")));
  Must(Send(Storing("old", "output.png", "application/octet-stream")));
  for (int i = 0; i < 70; ++i) Must(Send(Storing("ancient", absl::StrCat("frame", i))));
  Append("ancient", Names(2500, kStep));
  Create("foreign", "", "other");
  Claim();
  End("foreign", 400);
  End("ancient", 400);
  End("old", 40);
  End("new", 20);
  End("doubted", 400, kDoubt);
  Must(Ask(&History::SetLegalHold, "session: 'sessions/held' reason: 'case 7'"));
  End("held", 400);

  Must(Ask(&History::SetRetention, "images { seconds: 2592000 } events { seconds: 31536000 }"));
  ASSERT_TRUE(Eventually([&] { return Session("old").images_expired() && Swept(); }));
  EXPECT_THAT(Listed(""), ElementsAre("running", "held", "doubted", "new", "old"));
  EXPECT_EQ(Blobs(), "doubted.png held.png new.png old.txt output.png running.png shared.png");
  EXPECT_EQ(ReadLog("old").events_size(), 7);
  EXPECT_EQ(ReadLog("foreign").events_size(), 2);
  EXPECT_EQ(Value("SELECT count(*) AS value FROM sessions"), "6");
  EXPECT_EQ(LedgerOf("ancient"), "session_sealed by recorder, session_deleted by recorder");
  EXPECT_EQ(LedgerOf("old"), "session_sealed by recorder, images_expired by recorder");

  // A resolution starts the time anew.
  Must(Ask(&History::ResolveSession, "name: 'sessions/doubted' commit: COMMIT_COMMITTED"));
  Must(Ask(&History::SetLegalHold, "session: 'sessions/held' release: true"));
  EXPECT_TRUE(Eventually([&] { return Listed("") == Names{"running", "doubted", "new", "old"}; }));
}

TEST_F(RetentionTest, AHoldBlocksDeletionAndRetention) {
  CreateAndClaim("a");
  EXPECT_EQ(ReasonOf(Delete("a")), reasons::kSessionNotEnded);
  End("a", 9, kDoubt);
  EXPECT_EQ(ReasonOf(Delete("a")), reasons::kSessionInDoubt);
  Must(Ask(&History::ResolveSession, "name: 'sessions/a' commit: COMMIT_COMMITTED"));
  Must(Ask(&History::SetLegalHold, "session: 'sessions/a'"));
  EXPECT_THAT(Listed("legal_hold: true"), ElementsAre("a"));
  EXPECT_EQ(ReasonOf(Delete("a")), reasons::kLegalHold);
  Must(Ask(&History::SetLegalHold, "whole_tenant: true"));
  Must(Ask(&History::SetLegalHold, "session: 'sessions/a' release: true"));
  EXPECT_EQ(ReasonOf(Delete("a")), reasons::kLegalHold);
  EXPECT_TRUE(Must(Ask(&History::SetRetention, "events { seconds: 60 }")).legal_hold());

  Must(Connect()->RunScript("UPDATE catalog SET end_time = now() - interval '9 days'"));
  // Another tenant's session goes, so the sweep has run.
  Create("foreign", "", "other");
  Claim();
  End("foreign", 9);
  Must(Connect()->RunScript("INSERT INTO retention VALUES ('other', NULL, '1 day')"));
  Must(Ask(&History::SetRetention, "events { seconds: 1 }"));
  ASSERT_TRUE(Eventually([&] { return Value("SELECT count(*) AS value FROM sessions") != "2"; }));
  EXPECT_THAT(Listed(""), ElementsAre("a"));
  Must(Ask(&History::SetLegalHold, "whole_tenant: true release: true"));
  EXPECT_TRUE(Eventually([&] { return Listed("").empty(); }));

  for (const char* bad :
       {"images {}", "events { seconds: -1 }", "images { seconds: 9 } events { seconds: 8 }"}) {
    EXPECT_EQ(Ask(&History::SetRetention, bad).status().code(), Code::kInvalidArgument) << bad;
  }
  EXPECT_EQ(Ask(&History::SetLegalHold, "release: true").status().code(), Code::kInvalidArgument);
}

TEST_F(RetentionTest, ADeletedSessionLeavesNoTextBehindAndIsStillNeverPostedTwice) {
  const std::string spec =
      "goals { task: 'Pay Zanzibar' commits: true } business_key: 'Zanzibar-1' "
      "labels { key: 'to' value: 'Zanzibar' } webhooks { url: 'http://Zanzibar.invalid' }";
  const wire::SubmitRequest creation = Creation("a", spec);
  Must(recorder_.Call(&Journal::Submit, creation));
  Claim();
  Must(Submit("send_message { name: 'sessions/a' text: 'Zanzibar' }"));
  Must(Send(Storing("a", "Zanzibar")));
  Append("a", {"session_ended { state: SESSION_STATE_SUCCEEDED result { commit: COMMIT_COMMITTED "
               "message: 'Zanzibar' } }"});
  const auto tables_with_text = [&] {
    Names tables;
    const auto db = Connect();
    for (const sql::Row& row :
         Must(db->Query("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'"))) {
      const std::string& table = row.String("tablename");
      const std::string search = absl::StrCat("SELECT FROM ", table, " t WHERE t::text ~ ",
                                              "('Zanzibar|' || encode('Zanzibar', 'hex'))");
      if (!Must(db->Query(search)).empty()) tables.push_back(table);
    }
    return tables;
  };
  EXPECT_GT(tables_with_text().size(), 7);

  const std::string deletion = "name: 'sessions/a' request_id: 'gone'";
  Must(Ask(&History::DeleteSession, deletion));
  Must(Ask(&History::DeleteSession, deletion));
  EXPECT_EQ(ReasonOf(Delete("a")), reasons::kSessionNotFound);
  ASSERT_TRUE(Eventually([&] { return Swept(); }));
  EXPECT_THAT(tables_with_text(), IsEmpty());
  EXPECT_EQ(Value("SELECT count(*) AS value FROM session_index"), "0");
  EXPECT_EQ(LedgerOf("a"), "session_sealed by recorder, session_deleted by anonymous");

  EXPECT_EQ(Must(recorder_.Call(&Journal::Submit, creation)).create_session().name(), "sessions/a");
  EXPECT_EQ(ReasonOf(TryCreate("b", spec)), reasons::kBusinessKeyTaken);
  EXPECT_THAT(Listed(""), IsEmpty());
}

TEST_F(RetentionTest, ARoutineKeepsItsScreenshotsUntilItIsDeletedToo) {
  CreateAndClaim("a");
  for (const char* frame : {"expected", "other"}) Must(Send(Storing("a", frame)));
  End("a", 0);
  const std::string save = "save_routine { name: 'post' steps { expect { frame { image {" +
                           MakeBlob("expected", "image/png").ref().DebugString() + "}}}}}";
  Must(Submit(save));
  Must(Delete("a"));
  ASSERT_TRUE(Eventually([&] { return Swept(); }));
  EXPECT_EQ(Blobs(), "expected");

  Must(Ask(&History::DeleteRoutine, "name: 'post' version: 1"));
  EXPECT_TRUE(Eventually([&] { return Blobs().empty(); }));
  EXPECT_EQ(ReasonOf(Submit(save).status()), reasons::kBlobNotFound);
  EXPECT_EQ(Must(Submit("save_routine { name: 'post' }")).save_routine().version(), 2);
}

TEST_F(RetentionTest, ABlobThatIsTakenUpWhileItsLastUserGoesStays) {
  CreateAndClaim("old");
  Must(Send(Storing("old", "reused")));
  End("old", 0);
  CreateAndClaim("new");
  const auto slow_append = Connect();
  Must(slow_append->RunScript(
      "BEGIN; INSERT INTO blob_references (session_id, tenant, sha256) "
      "SELECT id, b.tenant, sha256 FROM sessions, blobs b WHERE name = 'sessions/new'"));
  const auto rollbacks = [&] {
    return Value("SELECT count(*) AS value FROM pg_stat_activity WHERE query = 'ROLLBACK'");
  };
  Must(Delete("old"));
  ASSERT_TRUE(Eventually([&] { return rollbacks() != "0"; })) << "the sweep gives way";
  Must(slow_append->RunScript("COMMIT"));
  Must(Ask(&History::SetRetention));
  ASSERT_TRUE(Eventually([&] { return Swept(); }));
  EXPECT_EQ(Blobs(), "reused");

  // The same race, in whatever order it falls, with both recorders sweeping.
  Second();
  for (int round = 0; round < 40; ++round) {
    const std::string id = absl::StrCat("s", round);
    const std::string bytes = absl::StrCat("frame", round);
    CreateAndClaim(id);
    Must(Send(Storing(id, bytes)));
    End(id, 0);
    const wire::AppendRequest append = Storing("new", bytes);
    Must(Delete(id));
    EXPECT_TRUE(Eventually([&] { return Send(append).ok(); }));
  }
  Must(Ask(&History::SetRetention));
  ASSERT_TRUE(Eventually([&] { return Swept(); }));
  EXPECT_EQ(Value("SELECT count(*) AS value FROM blobs"), "41");
  End("new", 0);
  Must(Delete("new"));
  EXPECT_TRUE(Eventually([&] { return Blobs().empty(); }));
}

}  // namespace
}  // namespace steadyhand::testing
