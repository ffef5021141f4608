#include "tests/integration/recorder/fixture.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/impl/codegen/client_unary_call.h>

#include "services/lib/base/crypto.h"
#include "services/lib/session/time.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

std::string FreeAddress() { return absl::StrCat("127.0.0.1:", Must(process::FreePort())); }

bool SaysServing(grpc::Channel& channel) {
  // Debian has no health.proto, whose answer has the same bytes as this wrapper.
  using Health = google::protobuf::Int32Value;
  const grpc::internal::RpcMethod check("/grpc.health.v1.Health/Check",
                                        grpc::internal::RpcMethod::NORMAL_RPC);
  rpc::CallContext context({});
  Health answer;
  grpc::experimental::ChannelResetConnectionBackoff(&channel);
  return grpc::internal::BlockingUnaryCall(&channel, check, &context, Health(), &answer).ok() &&
         answer.value() == 1;
}

}  // namespace

void MergeText(const std::string& text, google::protobuf::Message& message) {
  if (!google::protobuf::TextFormat::MergeFromString(text, &message)) {
    throw std::runtime_error("not a " + message.GetTypeName() + ": " + text);
  }
}

void InParallel(int count, const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back([&, i] { EXPECT_NO_THROW(work(i)); });
}

Recorder::Recorder(std::string database_url, std::string program)
    : database_url_(std::move(database_url)),
      program_(std::move(program)),
      public_address_(FreeAddress()),
      journal_address_(FreeAddress()) {}

process::Command Recorder::Command() const {
  return {.arguments = {ProgramPath(program_), "--listen", public_address_, "--journal-listen",
                        journal_address_, "--database-connections=4"},
          .environment = {{"STEADYHAND_DATABASE_URL", database_url_}}};
}

void Recorder::Start() {
  process::Command command = Command();
  command.descriptors[STDERR_FILENO] = STDERR_FILENO;
  process = Must(process::Child::Start(command));
  channels_ = {rpc::Dial(public_address_), rpc::Dial(journal_address_)};
  history = v1::Recorder::NewStub(channels_[0]);
  journal = wire::Journal::NewStub(channels_[1]);
}

bool Recorder::IsServing() const {
  return SaysServing(*channels_[0]) && SaysServing(*channels_[1]);
}

void Recorder::AwaitServing() const {
  if (!Eventually([&] { return IsServing(); })) throw std::runtime_error("it never served");
}

RecorderTest::RecorderTest() {
  StartPostgres();
  recorder_.Start();
  recorder_.AwaitServing();
}

RecorderTest::~RecorderTest() {
  second_.reset();
  recorder_.process.reset();
  server_->Stop(SIGQUIT, absl::Seconds(30));
}

void RecorderTest::StartPostgres() {
  server_ = Must(process::Child::Start(postgres_.ServerCommand(port_)));
  Must(local::AwaitPostgres(port_, absl::Seconds(60)));
}

std::unique_ptr<sql::Connection> RecorderTest::Connect() {
  auto db = Must(sql::Connection::Open(postgres_.Url(port_), watchdog_));
  db->SetTimeout(absl::Minutes(2));
  Must(db->RunScript("RESET ALL"));
  return db;
}

std::string RecorderTest::Value(const std::string& statement) {
  return Must(Connect()->Query(statement)).at(0).String("value");
}

Recorder& RecorderTest::Second() {
  if (!second_) {
    second_.emplace(postgres_.Url(port_));
    second_->Start();
    second_->AwaitServing();
  }
  return *second_;
}

wire::SubmitRequest RecorderTest::Request(const std::string& text) {
  return Text<wire::SubmitRequest>(
      absl::StrCat("tenant: 'default' actor: 'ops' request_digest: 'd' request_id: 'r", ++requests_,
                   "' ", text));
}

absl::StatusOr<v1::RequestAnswer> RecorderTest::Submit(const std::string& text) {
  return recorder_.Call(&Journal::Submit, Request(text));
}

wire::SubmitRequest RecorderTest::Creation(const std::string& id, const std::string& spec,
                                           const std::string& tenant) {
  auto event = Text<v1::Event>(
      absl::StrCat("session: 'sessions/", id, "' sequence: 1 actor: 'ops' min_reader_version: 1 ",
                   "session_created { spec { desktop { pool: 'main' } ", spec, " } }"));
  *event.mutable_time() = ToProto(absl::Now());
  wire::SubmitRequest request = Request("create_session { max_queued: 1000 }");
  request.set_tenant(tenant);
  request.mutable_create_session()->set_first_event(event.SerializeAsString());
  Log& log = logs_[id] = {.last_hash = Sha256Hex(request.create_session().first_event())};
  log.claim.mutable_session()->set_tenant(tenant);
  log.claim.mutable_session()->set_name(event.session());
  return request;
}

void RecorderTest::Create(const std::string& id, const std::string& spec,
                          const std::string& tenant) {
  Must(recorder_.Call(&Journal::Submit, Creation(id, spec, tenant)));
}

void RecorderTest::Cancel(const std::string& id) {
  Must(Submit("cancel_session { name: 'sessions/" + id + "' }"));
}

wire::ClaimSessionsRequest RecorderTest::ClaimRequest(const std::string& changes) {
  auto request = Text<wire::ClaimSessionsRequest>(
      "owner: 'planner-0' duration { seconds: 600 } reader_version: 1 limit: 100 "
      "default_max_running: 100 " +
      changes);
  request.mutable_idle_executors()->insert({"main", 100});
  return request;
}

Names RecorderTest::Claim(const std::string& changes) {
  const auto response = Must(recorder_.Call(&Journal::ClaimSessions, ClaimRequest(changes)));
  Names ids;
  for (const wire::ClaimedSession& claimed : response.sessions()) {
    const std::string& name = claimed.claim().session().name();
    Log& log = logs_.at(ids.emplace_back(name.substr(name.find('/') + 1)));
    log.claim = claimed.claim();
    log.admitted = claimed.admitted();
    log.lease_token = claimed.lease_token();
  }
  return ids;
}

void RecorderTest::CreateAndClaim(const std::string& id, const std::string& spec) {
  Create(id, spec);
  if (Claim() != Names{id}) throw std::runtime_error(id + " was not the one session claimed");
}

void RecorderTest::Yield(const std::string& id, bool requeue) {
  wire::YieldClaimRequest request;
  *request.mutable_claim() = logs_.at(id).claim;
  request.set_requeue(requeue);
  Must(recorder_.Call(&Journal::YieldClaim, request));
}

wire::AppendRequest RecorderTest::Next(const std::string& id,
                                       const std::vector<std::string>& events) {
  Log& log = logs_.at(id);
  wire::AppendRequest request;
  *request.mutable_claim() = log.claim;
  request.set_lease_token("token-" + id);
  for (const std::string& text : events) {
    v1::Event event;
    event.set_session(log.claim.session().name());
    event.set_epoch(log.claim.epoch());
    event.set_sequence(++log.last_sequence);
    event.set_previous_hash(log.last_hash);
    *event.mutable_time() = ToProto(absl::Now());
    MergeText(text, event);
    request.add_events(event.SerializeAsString());
    log.last_hash = Sha256Hex(*request.events().rbegin());
  }
  return request;
}

absl::Status RecorderTest::Send(const wire::AppendRequest& request) {
  return recorder_.Call(&Journal::Append, request).status();
}

void RecorderTest::Append(const std::string& id, const std::vector<std::string>& events) {
  Must(Send(Next(id, events)));
}

v1::Session RecorderTest::Session(const std::string& id) {
  return Must(recorder_.Call(&Journal::ReadSession, Key(id)));
}

wire::ReadLogResponse RecorderTest::ReadLog(const std::string& id, int64_t after_sequence) {
  wire::ReadLogRequest request;
  *request.mutable_session() = Key(id);
  request.set_after_sequence(after_sequence);
  return Must(recorder_.Call(&Journal::ReadLog, request));
}

wire::ReadInboxResponse RecorderTest::Inbox(const std::string& id) {
  return Must(recorder_.Call(&Journal::ReadInbox, Key(id)));
}

}  // namespace steadyhand::testing
