#include <random>

#include <absl/strings/substitute.h>

#include "services/lib/base/files.h"
#include "tests/integration/recorder/history_fixture.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using QueryTest = HistoryTest;

constexpr int kDay = 86'400;
// 2026-06-01, at midnight in UTC.
constexpr int64_t kJune = 1'780'272'000;

// A session, or a filter, as one choice for each of its traits. In a filter, -1 is any.
enum Trait { kState, kReason, kLabel, kModel, kCreator, kWord, kCreated, kTraits };
using Choices = std::array<int, kTraits>;
constexpr Choices kOptions = {5, 2, 3, 2, 2, 3, 10};
constexpr std::array kStateNames = {"QUEUED", "RUNNING", "SUCCEEDED", "FAILED", "CANCELLED"};
constexpr std::array kReasonNames = {"STUCK", "GAVE_UP"};
constexpr int kFailedState = 3;

bool Matches(const Choices& session, const Choices& filter) {
  if (filter[kReason] >= 0 && session[kState] != kFailedState) return false;
  for (int trait = 0; trait < kCreated; ++trait) {
    if (filter[trait] >= 0 && filter[trait] != session[trait]) return false;
  }
  const int days_later = session[kCreated] - filter[kCreated];
  return filter[kCreated] < 0 || (days_later >= 0 && days_later < 3);
}

std::string FilterText(const Choices& filter) {
  std::string text;
  const auto add = [&](Trait trait, const std::string& condition) {
    if (filter[trait] >= 0) absl::StrAppend(&text, absl::Substitute(condition, filter[trait]), " ");
  };
  add(kState, absl::StrCat("states: SESSION_STATE_", kStateNames[std::max(filter[kState], 0)]));
  add(kReason,
      absl::StrCat("failure_reasons: FAILURE_REASON_", kReasonNames[std::max(filter[kReason], 0)]));
  add(kLabel, "labels { key: 'app' value: '$0' }");
  add(kModel, "model: 'm$0'");
  add(kCreator, "creator: 'c$0'");
  add(kWord, "words: 'POST w$0'");
  const int64_t since = kJune + int64_t{filter[kCreated]} * kDay;
  add(kCreated, absl::Substitute("created_since { seconds: $0 } created_before { seconds: $1 }",
                                 since, since + int64_t{3} * kDay));
  return text;
}

TEST_F(QueryTest, AnyFilterFindsExactlyItsSessionsNewestFirst) {
  std::mt19937 random(9);
  const auto pick = [&](int options) { return static_cast<int>(random() % options); };
  std::vector<Choices> sessions(120);
  for (size_t i = 0; i < sessions.size(); ++i) {
    Choices& session = sessions[i];
    for (int trait = 0; trait < kTraits; ++trait) session[trait] = pick(kOptions[trait]);
    // Other tenants' sessions come between, so that these spread over many blocks of the index.
    if (i % 10 == 0) {
      Value(absl::StrCat("SELECT setval('sessions_id_seq', ", i * 3072 + 1020, ") AS value"));
    }
    const std::string id = absl::StrCat("s", i);
    Must(TryCreate(id,
                   absl::Substitute("labels { key: 'app' value: '$0' } model { id: 'm$1' } "
                                    "goals { task: 'Post it' } goals { task: 'with W$2.' }",
                                    session[kLabel], session[kModel], session[kWord]),
                   absl::Substitute("actor: 'c$0' time { seconds: $1 }", session[kCreator],
                                    kJune + int64_t{session[kCreated]} * kDay)));
  }
  Create("foreign", "labels { key: 'app' value: '0' } goals { task: 'Post w0' }", "other");
  while (!Claim("limit: 1000").empty()) {
    for (size_t i = 0; i < sessions.size(); ++i) {
      const std::string id = absl::StrCat("s", i);
      const int state = sessions[i][kState];
      if (state == 0 || logs_[id].claim.epoch() == 0 || logs_[id].last_sequence > 1) continue;
      Append(id, {kLeased});
      if (state == 1) continue;
      Append(id, {absl::Substitute(
                     "session_ended { state: SESSION_STATE_$0 result { failure_reason: "
                     "FAILURE_REASON_$1 } }",
                     kStateNames[state],
                     state == kFailedState ? kReasonNames[sessions[i][kReason]] : "UNSPECIFIED")});
    }
  }

  size_t found = 0;
  for (int round = 0; round < 150; ++round) {
    Choices filter;
    for (int trait = 0; trait < kTraits; ++trait) {
      filter[trait] = pick(4) == 0 ? pick(kOptions[trait]) : -1;
    }
    Names expected;
    for (size_t i = sessions.size(); i-- > 0;) {
      if (Matches(sessions[i], filter)) expected.push_back(absl::StrCat("s", i));
    }
    found += expected.size();
    ASSERT_EQ(Listed(FilterText(filter), 5 + pick(30)), expected) << FilterText(filter);
  }
  EXPECT_GT(found, 1000);
  EXPECT_EQ(Listed("states: [SESSION_STATE_FAILED, SESSION_STATE_RUNNING]").size(),
            Listed("states: SESSION_STATE_FAILED").size() +
                Listed("states: SESSION_STATE_RUNNING").size());
}

TEST_F(QueryTest, WordsMatchInAnyCaseAndScriptButNeverAMaskedCredential) {
  Create("a", "goals { task: 'Buche INV-2041 für MÜLLER, ΟΔΟΣ. password=hunter2secret' }");
  Create("b", "goals { task: '請求書を入力 INV-20415' }");
  EXPECT_THAT(Listed("words: 'müller inv-2041'"), ElementsAre("a"));
  EXPECT_THAT(Listed("words: 'οδος'"), ElementsAre("a"));
  EXPECT_THAT(Listed("words: 'inv'"), ElementsAre("b", "a"));
  EXPECT_THAT(Listed("words: '請求書'"), ElementsAre("b"));
  EXPECT_THAT(Listed("words: 'hunter2secret'"), IsEmpty());
  EXPECT_THAT(Value("SELECT string_agg(task, ' ') AS value FROM report_goals"),
              ::testing::Not(::testing::HasSubstr("hunter2")));

  std::string many;
  for (int i = 0; i < 33; ++i) absl::StrAppend(&many, " w", i);
  for (const auto& [filter, cause] : std::map<std::string, std::string>{
           {"words: '%'", "no letter"},
           {"words: '" + many + "'", "more than 32"},
           {"states: 99", "no state"},
           {"failure_reasons: 0", "no reason"},
           {"created_since { seconds: 999999999999999 }", "out of range"}}) {
    EXPECT_THAT(Ask(&History::ListSessions, "filter {" + filter + "}"),
                IsError(Code::kInvalidArgument, cause));
  }
}

TEST_F(QueryTest, ListsEventsOfSomeKindsInPages) {
  Play("a", "", {kLeased, kStep, "batch_refused {}", kStep, kStep, kFailed});
  auto request = Text<v1::ListEventsRequest>(
      "session: 'sessions/a' page_size: 2 kinds: ['batch_started', 'desktop_leased']");
  std::vector<std::vector<int64_t>> pages;
  do {
    const auto page = Must(recorder_.Call(&History::ListEvents, request));
    pages.emplace_back();
    for (const v1::Event& event : page.events()) pages.back().push_back(event.sequence());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(pages, (decltype(pages){{2, 3}, {5, 6}}));
  EXPECT_THAT(Ask(&History::ListEvents, "session: 'sessions/a' kinds: 'actor'"),
              IsError(Code::kInvalidArgument, "batch_refused"));
}

class ReportTest : public HistoryTest {
 protected:
  ReportTest() {
    Finish("a", 0, "m1", "crm", "Post INV-1 over 5.20", kSucceeded);
    Finish("b", 0, "m2", "erp", "Post INV-2 over 7.00", kDoubt);
    Finish("c", 1, "m1", "erp", "Post  INV-3\\nover 9", kDoubt);
    Finish("d", 2, "m1", "", "Close the month", kDoubt);
    Finish("e", 2, "m1", "erp", "Close the month", kCancelled);
    Create("unfinished");
  }

  // It takes 10 s and one step, and costs 7.
  void Finish(const std::string& id, int day, const std::string& model, const std::string& app,
              const std::string& task, const std::string& ending) {
    const int64_t time = kJune + int64_t{day} * kDay;
    const auto at = [&](int later) {
      return absl::Substitute("time { seconds: $0 nanos: 0 } ", time + later);
    };
    Must(TryCreate(id,
                   absl::Substitute("model { id: '$0' } goals { task: '$1' } ", model, task) +
                       (app.empty() ? "" : "labels { key: 'app' value: '" + app + "' }"),
                   at(0)));
    Claim();
    Append(id, {at(1) + kLeased, "model_replied { usage { input_tokens: 5 cost_micros: 7 } }",
                at(11) + ending});
  }

  // As "KEY SESSIONS/SUCCEEDED/FAILED", read one to a page.
  Names Totals(const std::string& text) {
    auto request = Text<v1::ListTotalsRequest>("page_size: 1 " + text);
    Names rows;
    do {
      const auto page = Must(recorder_.Call(&History::ListTotals, request));
      for (const v1::Total& total : page.totals()) {
        rows.push_back(absl::Substitute("$0 $1/$2/$3", total.key(), total.sessions(),
                                        total.succeeded(), total.failed()));
        EXPECT_EQ(total.steps(), total.sessions());
        EXPECT_EQ(total.duration().seconds(), 10 * total.sessions());
        EXPECT_EQ(total.usage().input_tokens(), 5 * total.sessions());
        EXPECT_EQ(total.usage().cost_micros(), 7 * total.sessions());
      }
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return rows;
  }
};

TEST_F(ReportTest, TotalsSumTheSessionsThatHaveEndedAndAreKept) {
  EXPECT_THAT(Totals(""), ElementsAre(" 5/1/3"));
  EXPECT_THAT(Totals("group_by: GROUPING_DAY"),
              ElementsAre("2026-06-01 2/1/1", "2026-06-02 1/0/1", "2026-06-03 2/0/1"));
  EXPECT_THAT(Totals("group_by: GROUPING_MODEL last_day: '2026-06-02'"),
              ElementsAre("m1 2/1/1", "m2 1/0/1"));
  EXPECT_THAT(Totals("group_by: GROUPING_LABEL label_key: 'app'"),
              ElementsAre("crm 1/1/0", "erp 3/0/2"));
  EXPECT_THAT(Totals("group_by: GROUPING_DAY label_key: 'app' label_value: 'erp' model: 'm1' "
                     "first_day: '2026-06-03'"),
              ElementsAre("2026-06-03 1/0/0"));
  EXPECT_THAT(Totals("group_by: GROUPING_LABEL label_key: 'app' first_day: '2026-06-01' "
                     "last_day: '2026-06-30'"),
              ElementsAre("crm 1/1/0", "erp 3/0/2"));
  EXPECT_THAT(Totals("label_key: 'app'"), ElementsAre(" 4/1/2"));
  Must(Ask(&History::DeleteSession, "name: 'sessions/a'"));
  EXPECT_THAT(Totals("group_by: GROUPING_LABEL label_key: 'app'"), ElementsAre("erp 3/0/2"));
  EXPECT_THAT(Totals("label_key: 'app'"), ElementsAre(" 3/0/2"));
  for (const char* bad : {"group_by: GROUPING_LABEL", "first_day: '2026-02-30'", "group_by: 9"}) {
    EXPECT_EQ(Ask(&History::ListTotals, bad).status().code(), Code::kInvalidArgument) << bad;
  }
}

TEST_F(ReportTest, FailuresAreGroupedByReasonAndGoal) {
  Must(Ask(&History::ResolveSession, "name: 'sessions/b' commit: COMMIT_COMMITTED"));
  const auto all = Must(Ask(&History::ListFailureGroups));
  ASSERT_EQ(all.groups_size(), 2);
  EXPECT_EQ(all.groups(0).failure_reason(), v1::FAILURE_REASON_DESKTOP_LOST);
  EXPECT_EQ(all.groups(0).goal(), "Post # over #");
  EXPECT_EQ(all.groups(0).sessions(), 2);
  EXPECT_EQ(all.groups(0).in_doubt(), 1);
  EXPECT_EQ(all.groups(0).newest_session(), "sessions/c");
  EXPECT_FALSE(all.more());
  EXPECT_THAT(Listed("failed_goal: 'Post # over #'"), ElementsAre("c", "b"));

  const auto newest = Must(Ask(&History::ListFailureGroups, "max_sessions: 1"));
  EXPECT_EQ(newest.groups(0).goal(), "Close the month");
  EXPECT_TRUE(newest.more());
  EXPECT_EQ(Must(Ask(&History::ListFailureGroups, "filter { model: 'm2' }")).sessions(), 1);
}

TEST_F(ReportTest, TheManualsReaderSeesTheViewsAndNothingElse) {
  const std::string manual = Must(ReadFile(SourcePath("docs/history.md")));
  const auto passage = [&](const std::string& start) {
    const size_t from = manual.find(start);
    return manual.substr(from, manual.find("```", from) - from);
  };
  const auto db = Connect();
  EXPECT_FALSE(db->RunScript("DELETE FROM report_ledger").ok()) << "not even for their owner";
  Must(db->RunScript(passage("CREATE ROLE") + "SET ROLE reports"));
  const sql::Rows rows = Must(db->Query(passage("SELECT value AS app")));
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[1].String("app"), "erp");
  EXPECT_EQ(rows[1].Int("sessions"), 3);
  for (const std::string view : {"sessions", "labels", "goals", "events", "ledger"}) {
    const sql::Rows columns = Must(
        db->Query("SELECT column_name::text FROM information_schema.columns WHERE table_name = $1",
                  {"report_" + view}));
    EXPECT_THAT(Must(db->Query("SELECT * FROM report_" + view)), ::testing::Not(IsEmpty()));
    for (const sql::Row& column : columns) {
      EXPECT_THAT(manual, ::testing::HasSubstr("`" + column.String("column_name") + "`"));
    }
  }
  EXPECT_FALSE(db->RunScript("SELECT body FROM events").ok());
}

}  // namespace
}  // namespace steadyhand::testing
