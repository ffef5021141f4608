#include <random>

#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/session/blobs.h"
#include "tests/integration/recorder/fixture.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

using ::testing::ElementsAre;
using LogTest = RecorderTest;

std::string ShowsPicture(const v1::BlobRef& ref) {
  return "message_added { tool_results { parts { image { image { " + ref.DebugString() + "}}}}}";
}

TEST_F(LogTest, StoresTheBytesAsReceivedAndKeepsTheSummary) {
  CreateAndClaim("a", "goals { task: 'post' }");
  wire::AppendRequest request =
      Next("a", {kLeased, "model_replied { usage { input_tokens: 5 cost_micros: 7 } }"});
  // Field 1 once more, which serializing again would drop.
  *request.mutable_events(1) += "\x0a\x0asessions/a";
  logs_["a"].last_hash = Sha256Hex(request.events(1));
  Must(Send(request));
  EXPECT_EQ(Session("a").state(), v1::SESSION_STATE_RUNNING);
  Append("a", {"session_ended { state: SESSION_STATE_FAILED "
               "result { failure_reason: FAILURE_REASON_STEP_LIMIT } }"});

  const wire::ReadLogResponse log = ReadLog("a");
  ASSERT_EQ(log.events_size(), 4);
  for (int i = 1; i < 4; ++i) EXPECT_EQ(log.events(i).previous_hash(), log.events(i - 1).hash());
  EXPECT_TRUE(log.ended());
  EXPECT_EQ(log.owner(), "planner-0");
  EXPECT_EQ(Value("SELECT body AS value FROM events WHERE kind = 'model_replied'"),
            request.events(1));
  EXPECT_EQ(Value("SELECT bool_and(sha256(body) = hash) AS value FROM events"), "t");
  EXPECT_EQ(Value("SELECT concat_ws(' ', state, failure_reason, steps, tokens, cost_micros, "
                  "start_time <= end_time) AS value FROM sessions"),
            "FAILED STEP_LIMIT 1 5 7 t");
  const v1::Session session = Session("a");
  EXPECT_EQ(session.spec().goals(0).task(), "post");
  EXPECT_EQ(session.usage().cost_micros(), 7);
  EXPECT_EQ(session.last_sequence(), 4);
}

TEST_F(LogTest, TheManualsQueryFindsAChangedEvent) {
  const std::string manual = Must(ReadFile(SourcePath("docs/history.md")));
  const size_t start = manual.find("SELECT session_id");
  const std::string query = manual.substr(start, manual.find(';', start) - start);
  CreateAndClaim("a");
  Append("a", {kLeased, kStep, kSucceeded});
  const auto db = Connect();
  EXPECT_TRUE(Must(db->Query(query)).empty());
  Must(db->RunScript(
      "UPDATE events SET body = body || 'x', hash = sha256(body || 'x') WHERE sequence = 2"));
  EXPECT_EQ(Must(db->Query(query)).at(0).Int("sequence"), 3);
}

TEST_F(LogTest, RefusesEventsThatDoNotContinueTheLogAndStoresNoneOfTheirBatch) {
  CreateAndClaim("a");
  const Log start = logs_["a"];
  const auto attempt = [&](const std::string& second) {
    logs_["a"] = start;
    return Send(Next("a", {kStep, second}));
  };
  const auto mismatch = FailsWith(Code::kFailedPrecondition, reasons::kLogMismatch);
  EXPECT_THAT(attempt("sequence: 4"), mismatch);
  EXPECT_THAT(attempt("sequence: 2"), mismatch);
  EXPECT_THAT(attempt("previous_hash: 'f00'"), mismatch);
  EXPECT_THAT(attempt("session: 'sessions/b'"), IsError(Code::kInvalidArgument, "session"));
  EXPECT_THAT(attempt("epoch: 2"), IsError(Code::kInvalidArgument, "epoch"));
  EXPECT_THAT(attempt("hash: 'f00'"), IsError(Code::kInvalidArgument, "own hash"));
  EXPECT_THAT(attempt("session_created {}"), IsError(Code::kInvalidArgument, "only there"));
  EXPECT_THAT(attempt("session_ended {}"), IsError(Code::kInvalidArgument, "final state"));
  EXPECT_THAT(attempt("time { seconds: -9000000000000 }"),
              IsError(Code::kInvalidArgument, "range"));
  EXPECT_THAT(attempt("min_reader_version: 999"), IsError(Code::kUnavailable, "version 999"));
  wire::AppendRequest garbage = Next("a", {});
  garbage.add_events("\xff\xff");
  EXPECT_THAT(Send(garbage), IsError(Code::kInvalidArgument, "not an Event"));
  EXPECT_EQ(ReadLog("a").events_size(), 1);

  Must(attempt(kSucceeded));
  EXPECT_THAT(Send(Next("a", {kStep})), mismatch);
  EXPECT_THAT(attempt(kFailed), mismatch);
  EXPECT_EQ(Session("a").state(), v1::SESSION_STATE_SUCCEEDED);
}

TEST_F(LogTest, RepeatsAreHarmlessAlsoThroughTwoRecordersAtOnce) {
  Must(Submit("pause_queue { after_failures: 9 }"));
  CreateAndClaim("a");
  const wire::AppendRequest whole = Next("a", {kLeased, kStep});
  wire::AppendRequest part = whole;
  part.mutable_events()->RemoveLast();
  Must(Send(part));
  Recorder* recorders[] = {&recorder_, &Second()};
  for (const wire::AppendRequest& request :
       {whole, part, Next("a", {kStep}), Next("a", {kFailed})}) {
    InParallel(8, [&](int i) { Must(recorders[i % 2]->Call(&Journal::Append, request)); });
  }
  EXPECT_EQ(ReadLog("a").events_size(), 5);
  EXPECT_EQ(Value("SELECT failures_in_a_row AS value FROM brakes"), "1");
}

TEST_F(LogTest, OfRivalEventsExactlyOneIsStored) {
  CreateAndClaim("a");
  const Log start = logs_["a"];
  std::vector<wire::AppendRequest> rivals;
  for (int i = 0; i < 8; ++i) {
    logs_["a"] = start;
    rivals.push_back(Next("a", {absl::StrCat("step: ", i)}));
  }
  Recorder* recorders[] = {&recorder_, &Second()};
  std::vector<absl::Status> results(8);
  InParallel(
      8, [&](int i) { results[i] = recorders[i % 2]->Call(&Journal::Append, rivals[i]).status(); });
  const int winner = ReadLog("a").events(1).step();
  for (int i = 0; i < 8; ++i) {
    EXPECT_EQ(ReasonOf(results[i]), i == winner ? "" : reasons::kLogMismatch) << results[i];
  }
  EXPECT_TRUE(results[winner].ok());
}

TEST_F(LogTest, KeepsNulAndAnyTextWhereverACallerCanPutIt) {
  const std::string text(std::string_view("a\0'\"\\%{,}\xF0\x9F\x98\x80", 13));
  const std::string quoted = R"("a\0'\"\\%{,}😀")";
  const std::string label = "labels { key: " + quoted + " value: " + quoted + " }";
  CreateAndClaim(
      "a", "goals { task: " + quoted + " } queue { concurrency_key: " + quoted + " }" + label);
  Create("b", R"(labels { key: "a" value: "a" })");
  Append("a", {"actor: " + quoted + " model_replied { text: " + quoted + " }"});
  Must(Submit("pause_queue { selector {" + label + "} reason: " + quoted + " }"));
  Must(Submit("cancel_sessions { selector {" + label + "} reason: " + quoted + " }"));

  const auto listed = Must(recorder_.Call(&History::ListSessions,
                                          Text<v1::ListSessionsRequest>("filter {" + label + "}")));
  ASSERT_EQ(listed.sessions_size(), 1);
  EXPECT_EQ(listed.sessions(0).spec().goals(0).task(), text);
  EXPECT_EQ(listed.sessions(0).spec().labels().at(text), text);
  EXPECT_EQ(ReadLog("a").events(1).model_replied().text(), text);
  EXPECT_EQ(Inbox("a").messages(0).cancel().reason(), text);
  const auto brakes = Must(
      recorder_.Call(&Journal::ReadBrakes, Text<wire::ReadBrakesRequest>("tenant: 'default'")));
  EXPECT_EQ(brakes.brakes(0).reason(), text);
}

TEST_F(LogTest, StoresALargeBlobOnceAndReturnsItWhole) {
  std::string bytes(6 << 20, '\0');
  std::mt19937 random(1);
  for (char& byte : bytes) byte = static_cast<char>(random());
  const wire::Blob picture = MakeBlob(bytes, "image/png");
  const wire::Blob empty = MakeBlob("", "text/plain");
  for (const std::string id : {"a", "b"}) {
    CreateAndClaim(id);
    wire::AppendRequest request =
        Next(id, {ShowsPicture(picture.ref()), ShowsPicture(empty.ref())});
    *request.add_blobs() = picture;
    *request.add_blobs() = empty;
    Must(Send(request));
    Append(id, {ShowsPicture(picture.ref())});
  }
  EXPECT_EQ(Value("SELECT count(*) AS value FROM blobs"), "2");
  EXPECT_EQ(Value("SELECT count(*) AS value FROM blob_references"), "4");

  for (const wire::Blob& blob : {picture, empty}) {
    const std::string name = "sha256: '" + blob.ref().sha256() + "'";
    Reader<v1::BlobChunk> reader(*recorder_.history, &History::GetBlob,
                                 Text<v1::GetBlobRequest>(name));
    Must(reader.AwaitEnd());
    std::string received;
    for (const v1::BlobChunk& chunk : reader.items()) {
      EXPECT_LE(chunk.data().size(), 1 << 20);
      received += chunk.data();
    }
    EXPECT_TRUE(received == blob.data());
    EXPECT_EQ(reader.items().at(0).media_type(), blob.ref().media_type());
    const auto read = [&](const std::string& tenant) {
      return recorder_.Call(&Journal::ReadBlob, Text<wire::ReadBlobRequest>(name + tenant));
    };
    EXPECT_TRUE(Must(read("tenant: 'default'")).SerializeAsString() == blob.SerializeAsString());
    EXPECT_THAT(read("tenant: 'other'"), FailsWith(Code::kNotFound, reasons::kBlobNotFound));
  }
}

TEST_F(LogTest, RefusesAnEventWhoseBlobIsMissingOrWrong) {
  CreateAndClaim("a");
  wire::Blob blob = MakeBlob("pixels", "image/png");
  wire::AppendRequest request = Next("a", {ShowsPicture(blob.ref())});
  EXPECT_THAT(Send(request), IsError(Code::kInvalidArgument, blob.ref().sha256()));
  *request.add_blobs() = blob;
  request.mutable_blobs(0)->set_data("pixelz");
  EXPECT_THAT(Send(request), IsError(Code::kInvalidArgument, "digest"));
  EXPECT_EQ(ReadLog("a").events_size(), 1);
  *request.mutable_blobs(0) = blob;
  Must(Send(request));

  Create("b", "", "other");
  Claim();
  EXPECT_THAT(Send(Next("b", {ShowsPicture(blob.ref())})),
              IsError(Code::kInvalidArgument, "neither"));
  blob.mutable_ref()->set_size_bytes(1);
  EXPECT_THAT(Send(Next("a", {ShowsPicture(blob.ref())})), IsError(Code::kInvalidArgument, "size"));
}

TEST_F(LogTest, ListsSessionsNewestFirstInPagesThatLaterWritesLeaveAlone) {
  const std::string label = "labels { key: 'app' value: 'crm' }";
  for (const char* id : {"a", "b", "c", "d"}) Create(id, label);
  Create("unlabelled");
  Create("foreign", label, "other");
  auto request = Text<v1::ListSessionsRequest>("page_size: 2 filter {" + label + "}");
  Names names;
  int pages = 0;
  do {
    const auto page = Must(recorder_.Call(&History::ListSessions, request));
    for (const v1::Session& session : page.sessions()) names.push_back(session.name());
    request.set_page_token(page.next_page_token());
    Create(absl::StrCat("later", ++pages), label);
  } while (!request.page_token().empty());
  EXPECT_THAT(names, ElementsAre("sessions/d", "sessions/c", "sessions/b", "sessions/a"));
  EXPECT_EQ(pages, 2);

  request.set_page_token(Must(recorder_.Call(&History::ListSessions, request)).next_page_token());
  request.clear_filter();
  EXPECT_THAT(recorder_.Call(&History::ListSessions, request),
              IsError(Code::kInvalidArgument, "page_token"));
  for (const char* bad :
       {"page_token: '!'", "page_token: 'YSBiIGM'", "page_size: -1", "page_size: 1001"}) {
    EXPECT_THAT(recorder_.Call(&History::ListSessions, Text<v1::ListSessionsRequest>(bad)),
                IsError(Code::kInvalidArgument, "page_"));
  }
  const auto events = [&](const std::string& name) {
    return recorder_.Call(&History::ListEvents,
                          Text<v1::ListEventsRequest>("session: '" + name + "'"));
  };
  EXPECT_THAT(events("a"), IsError(Code::kInvalidArgument, "sessions/ID"));
  EXPECT_THAT(events("sessions/foreign"), FailsWith(Code::kNotFound, reasons::kSessionNotFound));
}

TEST_F(LogTest, EndsAPageBeforeItOutgrowsAClientsDefaultLimit) {
  const std::string megabyte(1'000'000, 'x');
  for (const char* id : {"a", "b", "c", "d"}) Create(id, "instructions: '" + megabyte + "'");
  const auto sessions = Must(recorder_.Call(&History::ListSessions, v1::ListSessionsRequest()));
  EXPECT_EQ(sessions.sessions_size(), 3);
  EXPECT_NE(sessions.next_page_token(), "");

  Claim();
  const auto reply = [](size_t size) {
    return "model_replied { text: '" + std::string(size, 'y') + "' }";
  };
  Append("a", {reply(1'500'000), reply(3'500'000), kStep, kStep, kStep, kStep});
  auto request = Text<v1::ListEventsRequest>("session: 'sessions/a' page_size: 3");
  std::vector<std::vector<int64_t>> pages;
  do {
    const auto page = Must(recorder_.Call(&History::ListEvents, request));
    pages.emplace_back();
    for (const v1::Event& event : page.events()) pages.back().push_back(event.sequence());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(pages, (decltype(pages){{1, 2}, {3}, {4, 5, 6}, {7}}));
}

}  // namespace
}  // namespace steadyhand::testing
