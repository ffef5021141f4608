#include "tests/integration/stack/deployment.h"

#include <sys/stat.h>

#include <csignal>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/impl/client_unary_call.h>

#include "services/lib/base/files.h"
#include "services/lib/config/proto_file.h"
#include "services/lib/rpc/client.h"
#include "steadyhand/v1/keys.grpc.pb.h"
#include "steadyhand/v1/planner.grpc.pb.h"
#include "steadyhand/v1/recorder.grpc.pb.h"
#include "tests/support/blank_database.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

constexpr absl::Duration kPatience = absl::Minutes(2);

// The one place where a caller connects.
std::shared_ptr<grpc::Channel> Connect(const local::Stack& stack,
                                       std::string local::Endpoints::* service, int replica,
                                       const std::string& key = "") {
  const std::vector<std::string> each = absl::StrSplit(stack.endpoints().*service, ',');
  return rpc::Dial(each.at(replica), {.api_key = key.empty() ? stack.endpoints().api_key : key});
}

}  // namespace

void ParseInto(const std::string& yaml, google::protobuf::Message& message) {
  if (!yaml.empty()) Must(config::ParseProto(yaml, "test", message));
}

Deployment::Deployment(const Options& options) : model_(options.script) {
  // The desktops' users write their logs here, and cannot reach the checkout.
  chmod(shared_.path().c_str(), 0777);
  std::filesystem::copy_file(ProgramPath("input-logger"), shared_.path() / "input-logger");
  Must(WriteFile(shared_.path() / "inputs", ""));
  chmod((shared_.path() / "inputs").c_str(), 0666);
  Must(WriteFile(folder_.path() / "planner.yaml",
                 absl::StrCat("timers: {model_backoff: 5ms, model_idle: 6s, ", options.timers,
                              "}\n", options.config)));
  options_ = {
      .dir = folder_.path() / "stack",
      .planners = options.planners,
      .executors = options.executors,
      .screen = options.screen,
      .config = folder_.path() / "planner.yaml",
      .shared_folders = {shared_.path()},
      // Typing must not depend on the locale.
      .environment = {{"ANTHROPIC_BASE_URL", model_.url()}, {"LANG", "C"}, {"LC_ALL", "C"}},
      .fsync = false,
      .programs = ProgramPath(""),
      .on_death = [this](const std::string& message) { EXPECT_TRUE(expects_deaths_) << message; }};
  if (options.has_model_key) options_.environment["ANTHROPIC_API_KEY"] = model_.api_key();
  BlankDatabase(options_.dir / "postgres");
  Restart();
}

std::string Deployment::Sql(const std::string& statements) {
  const process::Finished psql =
      Must(process::Run({.arguments = {"psql", "--no-psqlrc", "--tuples-only", "--no-align",
                                       "--command", statements, stack_->database_url()}},
                        kPatience));
  EXPECT_EQ(psql.status, 0) << psql.output;
  return psql.output;
}

void Deployment::Restart(const std::function<void()>& meanwhile) {
  stack_.reset();
  meanwhile();
  stack_ = Must(local::Stack::Start(options_));
}

void Deployment::Restore(const std::filesystem::path& dump) {
  const process::Finished psql = Must(process::Run(
      {.arguments = {"psql", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1",
                     "--command", "DROP SCHEMA public CASCADE; CREATE SCHEMA public", "--file",
                     dump, stack_->database_url()}},
      kPatience));
  ASSERT_EQ(psql.status, 0) << psql.output;
  Restart();
}

std::vector<ModelRequest> Deployment::RequestsAbout(const std::string& words) const {
  std::vector<ModelRequest> requests = model_.Requests();
  std::erase_if(requests, [&](const ModelRequest& request) {
    return !absl::StrContains(request.body, words);
  });
  return requests;
}

v1::SessionSpec Deployment::Spec(const std::string& task, const std::string& yaml) {
  auto spec = Parse<v1::SessionSpec>("desktop: {settle: {first_change: 30ms, quiet: 10ms}}");
  spec.MergeFrom(Parse<v1::SessionSpec>(yaml));
  if (!spec.has_verification()) spec.mutable_verification()->set_disabled(true);
  if (!task.empty())
    (spec.goals().empty() ? spec.add_goals() : spec.mutable_goals(0))->set_task(task);
  return spec;
}

v1::SessionSpec Deployment::WithLogger(v1::SessionSpec spec, int key_delay_ms) {
  const std::vector<std::string> command = {shared_.path() / "input-logger", "--log",
                                            shared_.path() / "inputs", "--key-delay-ms",
                                            absl::StrCat(key_delay_ms)};
  spec.mutable_desktop()->add_applications()->mutable_command()->Add(command.begin(),
                                                                     command.end());
  return spec;
}

std::vector<std::string> Deployment::Inputs(const std::string& prefix) const {
  std::vector<std::string> lines =
      absl::StrSplit(Must(ReadFile(shared_.path() / "inputs")), '\n', absl::SkipEmpty());
  std::erase_if(lines, [&](const std::string& line) {
    return line == "ready" || !absl::StartsWith(line, prefix);
  });
  return lines;
}

std::string Deployment::Typed() const {
  std::string typed;
  for (const std::string& line : Inputs("key-down")) {
    google::protobuf::StringValue text;
    EXPECT_TRUE(
        google::protobuf::util::JsonStringToMessage(line.substr(line.find('"')), &text).ok());
    typed += text.value();
  }
  return typed;
}

void Deployment::ActAs(const std::string& owner, const std::string& roles) {
  v1::Keys::Stub stub(Connect(*stack_, &local::Endpoints::recorder, 0));
  const auto request =
      Parse<v1::CreateKeyRequest>(absl::StrCat("{owner: ", owner, ", roles: ", roles, "}"));
  api_key_ = Must(rpc::Call(stub, &v1::Keys::Stub::CreateKey, request)).secret();
}

absl::Status Deployment::CallPlanner(const google::protobuf::Message& request,
                                     google::protobuf::Message& response, int planner) {
  const std::string path = absl::StrCat(
      "/steadyhand.v1.Planner/", absl::StripSuffix(request.GetDescriptor()->name(), "Request"));
  const auto channel = Connect(*stack_, &local::Endpoints::planner, planner, api_key_);
  rpc::CallContext context({.timeout = kPatience});
  return rpc::FromGrpc(grpc::internal::BlockingUnaryCall<google::protobuf::MessageLite,
                                                         google::protobuf::MessageLite>(
      channel.get(), {path.c_str(), grpc::internal::RpcMethod::NORMAL_RPC}, &context, request,
      &response));
}

absl::StatusOr<v1::Session> Deployment::TryCreate(const v1::SessionSpec& spec,
                                                  const std::string& request_id, int planner) {
  v1::CreateSessionRequest request;
  *request.mutable_spec() = spec;
  request.set_request_id(request_id);
  return Call<v1::Session>(request, planner);
}

v1::Session Deployment::Get(const std::string& name) {
  return Must(Call<v1::Session>(Parse<v1::GetSessionRequest>("name: " + name)));
}

v1::Session Deployment::Wait(const std::string& name) {
  return Must(Call<v1::Session>(Parse<v1::WaitSessionRequest>("name: " + name)));
}

v1::OpenWait Deployment::NextWait(const std::string& name, int64_t after) {
  const auto session = Must(Call<v1::Session>(
      Parse<v1::WaitSessionRequest>(absl::StrCat("{name: ", name, ", waits_after: ", after, "}"))));
  if (session.waits().empty()) {
    throw std::runtime_error("it ended: " + session.result().DebugString());
  }
  return session.waits(0);
}

absl::StatusOr<v1::Session> Deployment::Respond(const std::string& name, const v1::OpenWait& wait,
                                                const std::string& response,
                                                const std::string& request_id, int planner) {
  v1::RespondRequest request;
  request.set_name(name);
  request.set_wait_id(wait.id());
  request.set_request_id(request_id);
  ParseInto(response, *request.mutable_response());
  return Call<v1::Session>(request, planner);
}

absl::StatusOr<v1::ActResponse> Deployment::Act(const std::string& name, const std::string& request,
                                                int planner) {
  auto parsed = Parse<v1::ActRequest>(request);
  parsed.set_name(name);
  return Call<v1::ActResponse>(parsed, planner);
}

void Deployment::KillPlanners() {
  ExpectDeaths();
  for (int i = 0; i < options_.planners; ++i) {
    const pid_t pid =
        std::stoi(Must(ReadFile(dir() / "run" / absl::StrCat("planner-", i, ".pid"))));
    ASSERT_GT(pid, 1);
    kill(pid, SIGKILL);
  }
}

void Deployment::Cancel(const std::string& name, int planner) {
  Must(Call<v1::Session>(Parse<v1::CancelSessionRequest>("{reason: enough, name: " + name + "}"),
                         planner));
}

absl::Status Deployment::Watch(
    const std::string& name, int64_t after, int planner,
    const std::function<void(const v1::WatchSessionResponse&)>& on_item) {
  v1::Planner::Stub stub(Connect(*stack_, &local::Endpoints::planner, planner, api_key_));
  v1::WatchSessionRequest request;
  request.set_name(name);
  request.set_after_sequence(after);
  return rpc::Stream(stub, &v1::Planner::Stub::WatchSession, request, on_item,
                     {.timeout = kPatience});
}

absl::Status Deployment::WatchScreen(const std::string& name, int planner,
                                     const std::function<void(const v1::LiveFrame&)>& on_frame) {
  v1::Planner::Stub stub(Connect(*stack_, &local::Endpoints::planner, planner, api_key_));
  return rpc::Stream(stub, &v1::Planner::Stub::WatchScreen,
                     Parse<v1::WatchScreenRequest>("name: " + name), on_frame,
                     {.timeout = kPatience});
}

absl::StatusOr<v1::BlobRef> Deployment::Upload(const std::string& bytes) {
  constexpr size_t kPieceBytes = 1'000'000;
  v1::Planner::Stub stub(Connect(*stack_, &local::Endpoints::planner, 0));
  rpc::CallContext context({.timeout = kPatience});
  v1::BlobRef ref;
  const auto writer = stub.UploadFile(&context, &ref);
  v1::UploadFileRequest piece;
  for (size_t offset = 0; offset < bytes.size(); offset += kPieceBytes) {
    piece.set_data(bytes.substr(offset, kPieceBytes));
    writer->Write(piece);
  }
  writer->WritesDone();
  absl::Status status = rpc::FromGrpc(writer->Finish());
  if (!status.ok()) return status;
  return ref;
}

std::vector<std::string> Deployment::List(const std::string& filter) {
  v1::Recorder::Stub stub(Connect(*stack_, &local::Endpoints::recorder, 0, api_key_));
  const auto page = Must(rpc::Call(stub, &v1::Recorder::Stub::ListSessions,
                                   Parse<v1::ListSessionsRequest>("filter:\n  " + filter)));
  std::vector<std::string> names;
  for (const v1::Session& session : page.sessions()) names.push_back(session.name());
  return names;
}

std::vector<v1::Event> Deployment::History(const std::string& name) {
  v1::Recorder::Stub stub(Connect(*stack_, &local::Endpoints::recorder, 0, api_key_));
  v1::ListEventsRequest request;
  request.set_session(name);
  std::vector<v1::Event> events;
  do {
    const auto page = Must(rpc::Call(stub, &v1::Recorder::Stub::ListEvents, request));
    events.insert(events.end(), page.events().begin(), page.events().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return events;
}

std::vector<v1::Event> Deployment::History(const std::string& name, v1::Event::KindCase kind) {
  std::vector<v1::Event> events = History(name);
  std::erase_if(events, [&](const v1::Event& event) { return event.kind_case() != kind; });
  return events;
}

std::string Deployment::Blob(const v1::BlobRef& ref) {
  v1::Recorder::Stub stub(Connect(*stack_, &local::Endpoints::recorder, 0, api_key_));
  v1::GetBlobRequest request;
  request.set_sha256(ref.sha256());
  std::string bytes;
  Must(rpc::Stream(stub, &v1::Recorder::Stub::GetBlob, request,
                   [&](const v1::BlobChunk& chunk) { bytes += chunk.data(); }));
  return bytes;
}

}  // namespace steadyhand::testing
