#include <atomic>
#include <set>

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>
#include <google/protobuf/empty.pb.h>

#include "services/lib/session/blobs.h"
#include "tests/integration/recorder/fixture.h"

namespace steadyhand::testing {
namespace {

using google::protobuf::DescriptorPool;

// Keeps the fields that it does not know, and so carries any message.
using AnyMessage = google::protobuf::Empty;

const google::protobuf::MethodDescriptor& MethodNamed(const std::string& name) {
  const auto* method =
      DescriptorPool::generated_pool()->FindMethodByName("steadyhand.internal.v1.Journal." + name);
  if (method != nullptr) return *method;
  return *DescriptorPool::generated_pool()->FindMethodByName("steadyhand.v1.Recorder." + name);
}

// On the wire a unary call is a stream of one answer, so this serves every method.
absl::StatusOr<AnyMessage> FirstAnswer(const Recorder& recorder, const std::string& name,
                                       const google::protobuf::Message& request) {
  const auto& method = MethodNamed(name);
  const std::string path = absl::StrCat("/", method.service()->full_name(), "/", name);
  grpc::Channel& channel = recorder.channel(method.service()->name() == "Journal");
  AnyMessage sent;
  sent.ParseFromString(request.SerializeAsString());
  rpc::CallContext context({.timeout = absl::Seconds(60)});
  const std::unique_ptr<grpc::ClientReader<AnyMessage>> reader(
      grpc::internal::ClientReaderFactory<AnyMessage>::Create(
          &channel, {path.c_str(), grpc::internal::RpcMethod::SERVER_STREAMING}, &context, sent));
  AnyMessage first;
  // It never ends.
  if (reader->Read(&first) && name == "WatchNotices") return first;
  for (AnyMessage later; reader->Read(&later);) continue;
  RETURN_IF_ERROR(rpc::FromGrpc(reader->Finish()));
  return first;
}

class UpgradeTest : public RecorderTest {
 protected:
  // Takes one session through every call, each on the other recorder than the last.
  void Tour(Recorder& first, Recorder& second) {
    turns_ = {&first, &second};
    id_ = absl::StrCat("s", logs_.size());
    StartSession();
    RunSession();
    ReadAndDeleteSession();
  }

  // The names of the methods that each recorder has answered.
  std::map<const Recorder*, std::set<std::string>> answered_;

 private:
  void StartSession() {
    Ask("Submit", Request("pause_queue { after_failures: 1000 }"));
    Ask("Submit",
        Creation(id_, "business_key: '" + id_ + "' webhooks { url: 'http://hook.test' }"));
    Ask("FindAnswer", "tenant: 'default' request_id: 'r1'");
    Ask("CountQueued", "default_max_running: 9");
    Ask("ReadBrakes", "tenant: 'default'");
    logs_[id_].claim =
        Ask<wire::ClaimSessionsResponse>("ClaimSessions", ClaimRequest()).sessions().at(0).claim();
    const std::string claim = logs_[id_].claim.ShortDebugString();
    Ask("RenewClaims", "duration { seconds: 600 } claims {" + claim + "}");
    Ask("YieldClaim", "claim {" + claim + "}");
    logs_[id_].claim =
        Ask<wire::ClaimSessionsResponse>("ClaimSessions", ClaimRequest()).sessions().at(0).claim();
  }

  void RunSession() {
    const wire::Blob blob = MakeBlob("the reply to " + id_, "text/plain");
    const std::string digest = "sha256: '" + blob.ref().sha256() + "'";
    Ask("WriteBlob", "tenant: 'default' blob {" + blob.ShortDebugString() + "}");
    Ask("Append", Next(id_, {kLeased, "model_replied { raw {" + blob.ref().ShortDebugString() +
                                          "} usage { cost_micros: 7 } }"}));
    wire::AppendTogetherRequest group;
    *group.add_appends() = Next(id_, {kStep});
    EXPECT_TRUE(Ask<wire::AppendTogetherResponse>("AppendTogether", group).stored().at(0));
    Ask("Submit", Request("cancel_session { name: 'sessions/" + id_ + "' }"));
    Ask("ReadInbox", Key(id_));
    Ask("ReadBlob", "tenant: 'default' " + digest);
    Ask("GetBlob", digest);
    Ask("ReadSpending", "tenant: 'default'");
    Ask("Submit", Request("save_routine { name: '" + id_ + "' steps { expect { frame { image {" +
                          blob.ref().ShortDebugString() + "}}}}}"));
    Ask("WatchNotices", "");
    Ask("Append", Next(id_, {"session_ended { state: SESSION_STATE_FAILED "
                             "result { commit: COMMIT_IN_DOUBT } }"}));
    const auto due =
        Ask<wire::ClaimDeliveriesResponse>("ClaimDeliveries", "limit: 9 duration { seconds: 600 }");
    Ask("SettleDelivery", absl::StrCat("id: ", due.deliveries().at(0).id()));
  }

  void ReadAndDeleteSession() {
    EXPECT_EQ(Ask<v1::Session>("ReadSession", Key(id_)).usage().cost_micros(), 7);
    EXPECT_EQ(Ask<v1::ListEventsResponse>("ListEvents", "session: '$0'").events_size(), 5);
    EXPECT_EQ(
        Ask<v1::ListSessionsResponse>("ListSessions", "filter { in_doubt: true }").sessions_size(),
        1);
    Ask("ReadLog", "session { tenant: 'default' name: '$0' }");
    Ask("FollowEvents", "session: '$0'");
    Ask("GetModelExchange", "session: '$0' step: 9", Code::kNotFound);
    Ask("ListFailureGroups", "");
    Ask("ListTotals", "group_by: GROUPING_DAY");
    Ask("ResolveSessions", "filter { creator: 'ops' } commit: COMMIT_COMMITTED");
    Ask("ResolveSession", "name: '$0' commit: COMMIT_NOT_COMMITTED");
    Ask("ExportSession", "session: '$0'");
    Ask("SetRetention", "images { seconds: 86400 }");
    Ask("GetRetention", "");
    Ask("SetLegalHold", "session: '$0' reason: 'audit'");
    Ask("SetLegalHold", "session: '$0' reason: 'audit' release: true");
    Ask("DeleteSession", "name: '$0' reason: 'asked'");
    EXPECT_GE(Ask<v1::ListLedgerResponse>("ListLedger", "session: '$0'").entries_size(), 7);
    const std::string routine = "name: '" + id_ + "' version: 1";
    EXPECT_EQ(Ask<v1::Routine>("GetRoutine", routine).steps_size(), 1);
    Ask("ReadRoutine", "tenant: 'default' routine {" + routine + "}");
    Ask("ListRoutines", "");
    Ask("DeleteRoutine", routine);
    Ask("FindKey", "sha256: '" + std::string(64, '0') + "'", Code::kNotFound);
  }

  // Repeats the call while it is UNAVAILABLE, as callers do.
  template <typename Response = AnyMessage>
  Response Ask(const std::string& method, const google::protobuf::Message& request,
               Code expected = Code::kOk) {
    std::swap(turns_.first, turns_.second);
    absl::StatusOr<AnyMessage> answer;
    Eventually([&] {
      answer = FirstAnswer(*turns_.second, method, request);
      return !absl::IsUnavailable(answer.status());
    });
    if (answer.status().code() != expected) {
      throw std::runtime_error(method + " gives " + answer.status().ToString());
    }
    answered_[turns_.second].insert(method);
    Response response;
    if (answer.ok()) response.ParseFromString(answer->SerializeAsString());
    return response;
  }

  // In `text`, $0 stands for the session's name.
  template <typename Response = AnyMessage>
  Response Ask(const std::string& method, const std::string& text, Code expected = Code::kOk) {
    const std::unique_ptr<google::protobuf::Message> request(
        google::protobuf::MessageFactory::generated_factory()
            ->GetPrototype(MethodNamed(method).input_type())
            ->New());
    MergeText(absl::Substitute(text, "sessions/" + id_), *request);
    return Ask<Response>(method, *request, expected);
  }

  std::pair<Recorder*, Recorder*> turns_;
  std::string id_;
};

TEST_F(UpgradeTest, OldAndNewRecordersServeTheSameSessionsAndTheOldOneDoesNotStartAgain) {
  Recorder next(postgres_.Url(port_), "next-recorder");
  {
    std::atomic<int> tours = 0;
    const std::jthread traffic([&](const std::stop_token& stop) {
      EXPECT_NO_THROW(for (; !stop.stop_requested(); ++tours) Tour(recorder_, recorder_));
    });
    // By then the old one has prepared each statement for the old tables.
    ASSERT_TRUE(Eventually([&] { return tours > 0; }));
    next.Start();
    ASSERT_TRUE(Eventually([&] { return Value("SELECT to_regclass('remarks') AS value") != ""; }));
    next.AwaitServing();
  }
  answered_.clear();
  Tour(recorder_, next);
  Tour(next, recorder_);
  const int methods = MethodNamed("Append").service()->method_count() +
                      MethodNamed("ListEvents").service()->method_count();
  EXPECT_THAT(answered_[&recorder_], ::testing::SizeIs(methods));
  EXPECT_THAT(answered_[&next], ::testing::SizeIs(methods));

  // Without the others, which would go on with their deletions.
  recorder_.process.reset();
  next.process.reset();
  const auto dump = [&] {
    std::string text =
        Must(process::Run({.arguments = {postgres_.Program("pg_dump"), postgres_.Url(port_)}},
                          absl::Minutes(1)))
            .output;
    // What newer versions put around it differs each time.
    text.erase(text.rfind("database dump complete"));
    return text.substr(text.find("SET statement_timeout"));
  };
  ASSERT_TRUE(Eventually([&] {
    return Value(
               "SELECT count(*) AS value FROM pg_stat_activity "
               "WHERE application_name = 'steadyhand-recorder'") == "0";
  }));
  const std::string before = dump();
  const process::Finished run = Must(process::Run(recorder_.Command(), absl::Minutes(1)));
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.output, ::testing::HasSubstr("Run a newer recorder"));
  EXPECT_TRUE(dump() == before);
}

}  // namespace
}  // namespace steadyhand::testing
