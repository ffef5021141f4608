#include "tests/integration/recorder/history_fixture.h"

namespace steadyhand::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class ReviewTest : public HistoryTest {
 protected:
  static constexpr char kPosts[] = "goals { task: 'Post' commits: true } business_key: 'INV-1'";

  absl::Status Retry(const std::string& first, const std::string& id,
                     const std::string& spec = kPosts) {
    return TryCreate(id, spec, "session_created { retry_of: 'sessions/" + first + "' }");
  }
  absl::StatusOr<v1::Session> Resolve(const std::string& id, const std::string& commit) {
    return Ask(&History::ResolveSession,
               "name: 'sessions/" + id + "' note: 'looked' commit: COMMIT_" + commit);
  }
};

TEST_F(ReviewTest, NothingIsPostedAgainUntilAPersonSaysThatItWasNot) {
  CreateAndClaim("a", kPosts);
  EXPECT_EQ(ReasonOf(Retry("a", "b")), reasons::kSessionNotEnded);
  EXPECT_THAT(Resolve("a", "COMMITTED"),
              FailsWith(Code::kFailedPrecondition, reasons::kNotInDoubt));
  Append("a", {kLeased, kDoubt});
  EXPECT_THAT(Listed("in_doubt: true"), ElementsAre("a"));
  EXPECT_EQ(ReasonOf(Retry("a", "b")), reasons::kSessionInDoubt);
  EXPECT_EQ(ReasonOf(Retry("a", "b", "goals { task: 'Other' }")), reasons::kSessionInDoubt);
  EXPECT_EQ(Resolve("a", "IN_DOUBT").status().code(), Code::kInvalidArgument);

  EXPECT_EQ(Must(Resolve("a", "COMMITTED")).resolution().resolver(), "anonymous");
  EXPECT_THAT(Listed("in_doubt: true"), IsEmpty());
  EXPECT_EQ(ReasonOf(Retry("a", "b")), reasons::kAlreadyCommitted);
  EXPECT_EQ(ReasonOf(TryCreate("b", kPosts)), reasons::kBusinessKeyTaken);

  // Corrections free the key, and take it again.
  Must(Resolve("a", "NOT_COMMITTED"));
  Must(Resolve("a", "COMMITTED"));
  EXPECT_EQ(ReasonOf(TryCreate("b", kPosts)), reasons::kBusinessKeyTaken);
  Must(Resolve("a", "NOT_COMMITTED"));
  EXPECT_THAT(Listed("unretried: true"), ElementsAre("a"));
  Must(Retry("a", "b"));
  EXPECT_EQ(Session("a").retried_by(), "sessions/b");
  EXPECT_EQ(Session("a").result().commit(), v1::COMMIT_IN_DOUBT) << "the record stays as it was";
  EXPECT_EQ(Session("b").retry_of(), "sessions/a");
  EXPECT_THAT(Listed("unretried: true"), IsEmpty());
  EXPECT_EQ(ReasonOf(Retry("a", "c")), reasons::kAlreadyRetried);
  EXPECT_EQ(ReasonOf(Resolve("a", "COMMITTED").status()), reasons::kAlreadyRetried);
  EXPECT_THAT(LedgerOf("a"),
              ::testing::StartsWith("session_sealed by recorder, session_resolved by anonymous"));
  EXPECT_EQ(Value("SELECT concat_ws(' ', resolution, resolver, retried_by) AS value "
                  "FROM report_sessions WHERE session = 'sessions/a'"),
            "NOT_COMMITTED anonymous sessions/b");
}

TEST_F(ReviewTest, AGoalThatWasVerifiedStaysPostedThroughResolutionsAndRetries) {
  Play("a", kPosts + std::string(" goals { task: 'Pay' commits: true }"),
       {kLeased, "goal_judged { goal: 1 reached: true }", kDoubt});
  Must(Resolve("a", "NOT_COMMITTED"));
  EXPECT_EQ(ReasonOf(TryCreate("b", kPosts)), reasons::kBusinessKeyTaken);
  EXPECT_EQ(ReasonOf(Retry("a", "b")), reasons::kAlreadyCommitted);
  Must(Retry("a", "b", "goals { task: 'Print' }"));
  Claim();
  Append("b", {kFailed});
  EXPECT_EQ(ReasonOf(Retry("b", "c", "goals { task: 'Post' commits: true }")),
            reasons::kAlreadyCommitted);
}

TEST_F(ReviewTest, OfRivalRetriesExactlyOneIsQueued) {
  Play("a", "", {kLeased, kFailed});
  std::vector<wire::SubmitRequest> rivals;
  for (int i = 0; i < 8; ++i) {
    rivals.push_back(Creation(absl::StrCat("r", i)));
    *rivals.back().mutable_create_session()->mutable_first_event() +=
        Text<v1::Event>("session_created { retry_of: 'sessions/a' }").SerializeAsString();
  }
  Recorder* recorders[] = {&recorder_, &Second()};
  InParallel(8, [&](int i) { recorders[i % 2]->Call(&Journal::Submit, rivals[i]).IgnoreError(); });
  const Names queued = Listed("states: SESSION_STATE_QUEUED");
  ASSERT_EQ(queued.size(), 1);
  EXPECT_EQ(Session("a").retried_by(), "sessions/" + queued[0]);
}

TEST_F(ReviewTest, AFilterResolvesItsSessionsPageByPageAndNoOthers) {
  const std::string june = "labels { key: 'batch' value: 'june' }";
  Play("july", "", {kDoubt});
  Play("settled", june, {kDoubt});
  Must(Resolve("settled", "COMMITTED"));
  for (int i = 0; i < 103; ++i) Play(absl::StrCat("s", i), june, {kDoubt});
  for (const char* everything : {"", "filter { in_doubt: true unretried: true }"}) {
    EXPECT_THAT(Ask(&History::ResolveSessions, everything + std::string(" commit: 1")),
                IsError(Code::kInvalidArgument, "narrow"));
  }

  const std::string request = "commit: COMMIT_NOT_COMMITTED filter {" + june + "} ";
  const auto first = Must(Ask(&History::ResolveSessions, request + "request_id: 'one'"));
  EXPECT_EQ(first.sessions_size(), 100);
  EXPECT_EQ(Must(Ask(&History::ResolveSessions, request + "request_id: 'one'")).DebugString(),
            first.DebugString());
  const auto rest = Must(
      Ask(&History::ResolveSessions, request + "page_token: '" + first.next_page_token() + "'"));
  EXPECT_THAT(rest.sessions(), ElementsAre("sessions/s2", "sessions/s1", "sessions/s0"));
  EXPECT_EQ(rest.next_page_token(), "");
  EXPECT_THAT(Listed("in_doubt: true"), ElementsAre("july"));
  EXPECT_EQ(Session("settled").resolution().commit(), v1::COMMIT_COMMITTED);
}

}  // namespace
}  // namespace steadyhand::testing
