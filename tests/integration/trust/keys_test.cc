// The life of an API key, and what it leaves in the record.

#include <atomic>
#include <future>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/rpc/client.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/v1/keys.grpc.pb.h"
#include "steadyhand/v1/planner.grpc.pb.h"
#include "steadyhand/v1/recorder.grpc.pb.h"
#include "tests/integration/trust/fixture.h"

namespace steadyhand::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::vector<v1::ApiKey> ListOneByOne(v1::Keys::Stub& keys) {
  std::vector<v1::ApiKey> all;
  v1::ListKeysRequest request;
  request.set_page_size(1);
  do {
    const auto page = Must(rpc::Call(keys, &v1::Keys::Stub::ListKeys, request));
    all.insert(all.end(), page.keys().begin(), page.keys().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return all;
}

MATCHER_P(OwnedBy, owner, "") { return arg.owner() == owner; }

v1::Session CreateTraced(v1::Planner::Stub& planner, const std::string& traceparent) {
  v1::CreateSessionRequest request;
  request.mutable_spec()->add_goals()->set_task("anything");
  rpc::CallContext context({});
  context.AddMetadata("traceparent", traceparent);
  v1::Session session;
  Must(rpc::FromGrpc(planner.CreateSession(&context, request, &session)));
  return session;
}

TEST_F(TrustTest, AdminsManageKeysWithinTheirReachAndNoSecretIsStored) {
  const std::string admin = MakeKey("billing", "ada", "admin");
  const std::string reader = MakeKey("legal", "bob", "read");
  const std::vector<std::string> create = {"keys",         "create",   "--owner",   "robot",
                                           "--roles",      "run,read", "--expires", "1.5d",
                                           "--request-id", "one"};
  EXPECT_THAT(Cli(create, 0, WithKey(admin)), HasSubstr("shk_"));
  EXPECT_THAT(Cli(create, 2, WithKey(admin)),
              AllOf(HasSubstr("only once"), Not(HasSubstr("shk_"))));
  EXPECT_THAT(Cli({"keys", "create", "--owner", "x", "--roles", "run", "--request-id", "one"}, 2,
                  WithKey(admin)),
              HasSubstr("was used for another request"));
  EXPECT_THAT(Cli({"request", "one"}, 2, WithKey(MakeKey("billing", "eve", "read"))),
              HasSubstr("needs the role admin"));

  v1::Keys::Stub as_operator(rpc::Dial(endpoints().recorder, {.api_key = endpoints().api_key}));
  const std::vector<v1::ApiKey> all = ListOneByOne(as_operator);
  ASSERT_THAT(all, ElementsAre(OwnedBy("eve"), OwnedBy("robot"), OwnedBy("bob"), OwnedBy("ada")));
  EXPECT_EQ(all[1].tenant(), "billing");
  EXPECT_EQ(all[1].creator(), "ada");
  EXPECT_EQ(all[1].expire_time().seconds() - all[1].create_time().seconds(), 36 * 3600);
  EXPECT_EQ(all[2].expire_time().seconds() - all[2].create_time().seconds(), 90 * 24 * 3600);

  Cli({"keys", "revoke", all[2].name()}, 2, WithKey(admin));
  Cli({"keys", "revoke", all[1].name()}, 0, WithKey(admin));
  EXPECT_THAT(Cli({"keys", "list"}, 0, WithKey(admin)),
              AllOf(ContainsRegex("robot +run,read [-0-9: ]+ revoked"), Not(HasSubstr("bob"))));
  EXPECT_THAT(Cli({"keys", "list", "--tenant", "legal"}, 2, WithKey(admin)),
              HasSubstr("only the keys"));
  EXPECT_THAT(Cli({"keys", "revoke", "bootstrap"}, 2), HasSubstr("in its file"));
  EXPECT_THAT(Cli({"keys", "revoke", reader}, 2), Not(HasSubstr(reader)));
  EXPECT_THAT(Cli({"sessions"}, 2, WithKey("")), HasSubstr("Set STEADYHAND_API_KEY"));
  for (const auto& [flags, words] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"--owner=Model", "--roles=run"}, "cannot be \"Model\""},
           {{"--owner=a\nb", "--roles=run"}, "no control characters"},
           {{"--owner=x", "--roles=root"}, "The roles are run,read,approve,audit,admin"},
           {{"--owner=x", "--roles=run", "--tenant=a b"}, "not a tenant's name"},
           {{"--owner=x", "--roles=run", "--expires=6M"}, "a time such as 90d"},
           {{"--owner=x", "--roles=run", "--expires=4000d"}, "at most 3650 days"}}) {
    std::vector<std::string> arguments = {"keys", "create"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    EXPECT_THAT(Cli(arguments, 2), HasSubstr(words));
  }

  sql::Watchdog watchdog;
  const auto db = Must(sql::Connection::Open(stack_->database_url(), watchdog));
  const std::string stored = Must(db->Query(R"sql(
    SELECT (SELECT string_agg(k::text, ' ') FROM api_keys k) ||
           (SELECT string_agg(encode(digest || answer, 'escape'), ' ') FROM requests) AS text)sql"))
                                 .at(0)
                                 .String("text");
  EXPECT_THAT(stored, AllOf(HasSubstr(Sha256Hex(admin)), Not(HasSubstr("shk_"))));
  for (const char* process : {"recorder", "planner-0", "postgres"}) {
    EXPECT_THAT(Must(ReadFile(folder().LogOf(process))), Not(HasSubstr("shk_"))) << process;
  }
}

TEST_F(TrustTest, AKeyMarksItsSessionsAndItsRevocationEndsOpenCalls) {
  const std::string key = MakeKey("billing", "Zoë", "run,read");
  v1::Planner::Stub planner(rpc::Dial(endpoints().planner, {.api_key = key}));
  v1::Recorder::Stub recorder(rpc::Dial(endpoints().recorder, {.api_key = key}));
  const std::string traceparent = "00-0123456789abcdef0123456789abcdef-0123456789abcdef-01";
  const std::string traced = CreateTraced(planner, traceparent).name();
  EXPECT_THAT(Cli({"watch", traced, "--json"}, 0, WithKey(key)),
              AllOf(HasSubstr(R"("creator":"Zoë")"), HasSubstr(traceparent)));
  EXPECT_THAT(Cli({"sessions", "--json"}, 0, WithKey(key)), HasSubstr(traceparent));
  EXPECT_EQ(Cli({"sessions"}), "No sessions.\n");

  Cli({"pause"}, 0, WithKey(key));
  const v1::Session waiting = CreateTraced(planner, "not-a-trace");
  EXPECT_EQ(waiting.traceparent(), "");
  v1::WatchSessionRequest watch;
  watch.set_name(waiting.name());
  v1::FollowEventsRequest follow;
  follow.set_session(waiting.name());
  std::atomic<int> open = 0;
  const auto stream = [&](auto& stub, auto method, const auto& request) {
    return std::async(std::launch::async, [&, method] {
      return rpc::Stream(stub, method, request, [&](const auto&) { ++open; },
                         {.timeout = absl::Minutes(1)});
    });
  };
  auto watched = stream(planner, &v1::Planner::Stub::WatchSession, watch);
  auto followed = stream(recorder, &v1::Recorder::Stub::FollowEvents, follow);
  ASSERT_TRUE(Eventually([&] { return open == 2; }));

  v1::Keys::Stub keys(rpc::Dial(endpoints().recorder, {.api_key = endpoints().api_key}));
  Cli({"keys", "revoke", ListOneByOne(keys).at(0).name()});
  EXPECT_EQ(ReasonOf(watched.get()), "KEY_REVOKED");
  EXPECT_EQ(ReasonOf(followed.get()), "KEY_REVOKED");
  EXPECT_THAT(Cli({"pools"}, 2, WithKey(key)), HasSubstr("was revoked"));
}

}  // namespace
}  // namespace steadyhand::testing
