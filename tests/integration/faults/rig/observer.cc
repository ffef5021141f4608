#include "tests/integration/faults/rig/observer.h"

#include <fstream>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/config/proto_file.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "steadyhand/internal/v1/executor.grpc.pb.h"
#include "steadyhand/internal/v1/journal.grpc.pb.h"
#include "steadyhand/v1/planner.grpc.pb.h"
#include "steadyhand/v1/recorder.grpc.pb.h"
#include "tests/integration/faults/rig/connect.h"
#include "tests/support/checks.h"

namespace steadyhand::testing {
namespace {

constexpr absl::Duration kObserverPatience = absl::Minutes(2);

std::shared_ptr<grpc::Channel> ConnectToAll(const std::deque<Program>& programs) {
  std::vector<std::string> addresses;
  addresses.reserve(programs.size());
  for (const Program& program : programs) addresses.push_back(program.address());
  return Connect(absl::StrJoin(addresses, ","));
}

template <typename Stub, typename Request, typename Response>
Response Insist(Stub& stub,
                grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                const Request& request) {
  absl::StatusOr<Response> response;
  Eventually(
      [&] {
        response = rpc::Call(stub, method, request, {.timeout = rpc::kBriefTimeout});
        return !IsTransient(response.status());
      },
      kObserverPatience);
  return Must(std::move(response));
}

}  // namespace

struct Observer::Stubs {
  v1::Planner::Stub planner;
  v1::Recorder::Stub recorder;
  wire::Journal::Stub journal;
};

Observer::Observer(Cluster& cluster)
    : cluster_(cluster),
      stubs_(new Stubs{{ConnectToAll(cluster.planners())},
                       {ConnectToAll(cluster.recorders())},
                       {Connect(cluster.journal_address())}}) {
  if (!AllExecutorsBecomeIdle()) throw std::runtime_error("an executor does not start");
  // A test's first call may be one that is not repeated.
  for (const Program& planner : cluster.planners()) {
    v1::Planner::Stub stub(Connect(planner.address()));
    Insist(stub, &v1::Planner::Stub::ListPools, v1::ListPoolsRequest());
  }
  for (const Program& recorder : cluster.recorders()) {
    v1::Recorder::Stub stub(Connect(recorder.address()));
    Insist(stub, &v1::Recorder::Stub::ListSessions, v1::ListSessionsRequest());
  }
}

Observer::~Observer() = default;

v1::SessionSpec Observer::Spec(const std::string& task,
                               const std::vector<std::string>& logger_flags) const {
  v1::SessionSpec spec;
  Must(
      config::ParseProto("{desktop: {settle: {first_change: 30ms, quiet: 10ms}}, limits: "
                         "{max_steps: 10000, max_cost_micros: 1000000000}}",
                         "spec", spec));
  spec.add_goals()->set_task(task);
  v1::Launch& logger = *spec.mutable_desktop()->add_applications();
  logger.add_command(cluster_.shared() / "input-logger");
  logger.add_command("--log");
  logger.add_command(cluster_.shared() / (task + ".log"));
  for (const std::string& flag : logger_flags) logger.add_command(flag);
  return spec;
}

std::string Observer::Create(const v1::SessionSpec& spec) {
  v1::CreateSessionRequest request;
  *request.mutable_spec() = spec;
  request.set_request_id(RandomHex(8));
  return Insist(stubs_->planner, &v1::Planner::Stub::CreateSession, request).name();
}

absl::StatusOr<v1::Session> Observer::TryCreate(const v1::CreateSessionRequest& request) {
  return rpc::Call(stubs_->planner, &v1::Planner::Stub::CreateSession, request,
                   {.timeout = kObserverPatience});
}

void Observer::Cancel(const std::string& name) {
  v1::CancelSessionRequest request;
  request.set_name(name);
  request.set_request_id(RandomHex(8));
  Insist(stubs_->planner, &v1::Planner::Stub::CancelSession, request);
}

v1::Session Observer::Get(const std::string& name) {
  v1::GetSessionRequest request;
  request.set_name(name);
  return Insist(stubs_->planner, &v1::Planner::Stub::GetSession, request);
}

v1::Session Observer::AwaitEnd(const std::string& name) {
  v1::WaitSessionRequest request;
  request.set_name(name);
  *request.mutable_timeout() = ToProto(absl::Seconds(1));
  v1::Session session;
  const auto ended = [&] {
    session = Insist(stubs_->planner, &v1::Planner::Stub::WaitSession, request);
    return HasEnded(session);
  };
  if (!Eventually(ended, kObserverPatience)) throw std::runtime_error(name + " does not end");
  return session;
}

int Observer::PoolSize() {
  return Insist(stubs_->planner, &v1::Planner::Stub::ListPools, v1::ListPoolsRequest())
      .pools(0)
      .executors_size();
}

std::vector<v1::Session> Observer::Sessions() {
  std::vector<v1::Session> sessions;
  v1::ListSessionsRequest request;
  do {
    const auto page = Insist(stubs_->recorder, &v1::Recorder::Stub::ListSessions, request);
    sessions.insert(sessions.end(), page.sessions().begin(), page.sessions().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return sessions;
}

std::vector<v1::Event> Observer::History(const std::string& name) {
  std::vector<v1::Event> events;
  v1::ListEventsRequest request;
  request.set_session(name);
  do {
    const auto page = Insist(stubs_->recorder, &v1::Recorder::Stub::ListEvents, request);
    events.insert(events.end(), page.events().begin(), page.events().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return events;
}

std::vector<v1::Event> Observer::History(const std::string& name, v1::Event::KindCase kind) {
  std::vector<v1::Event> events = History(name);
  std::erase_if(events, [&](const v1::Event& event) { return event.kind_case() != kind; });
  return events;
}

std::vector<v1::SignedEntry> Observer::Ledger() {
  const auto page =
      Insist(stubs_->recorder, &v1::Recorder::Stub::ListLedger, v1::ListLedgerRequest());
  return {page.entries().begin(), page.entries().end()};
}

std::string Observer::Blob(const v1::BlobRef& ref) {
  v1::GetBlobRequest request;
  request.set_sha256(ref.sha256());
  std::string bytes;
  Must(rpc::Stream(stubs_->recorder, &v1::Recorder::Stub::GetBlob, request,
                   [&](const v1::BlobChunk& chunk) { bytes += chunk.data(); },
                   {.timeout = kObserverPatience}));
  return bytes;
}

Program& Observer::PlannerOf(const std::string& name) {
  wire::ReadLogRequest request;
  request.mutable_session()->set_tenant(std::string(kDefaultTenant));
  request.mutable_session()->set_name(name);
  return cluster_.PlannerAt(
      Insist(stubs_->journal, &wire::Journal::Stub::ReadLog, request).owner());
}

Program& Observer::ExecutorOf(const std::string& name) {
  const std::vector<v1::Event> leases = History(name, v1::Event::kDesktopLeased);
  return cluster_.ExecutorAt(leases.at(leases.size() - 1).desktop_leased().executor());
}

wire::ExecutorStatus Observer::StatusOf(const Program& executor) {
  wire::Executor::Stub stub(Connect(executor.address()));
  wire::ExecutorStatus status;
  status.set_state(v1::EXECUTOR_STATE_UNREACHABLE);
  std::stop_source enough;
  const auto take = [&](const wire::ExecutorStatus& item) {
    status = item;
    enough.request_stop();
  };
  rpc::Stream(stub, &wire::Executor::Stub::WatchStatus, wire::WatchStatusRequest(), take,
              {.timeout = rpc::kCallTimeout, .stop = enough.get_token()})
      .IgnoreError();
  return status;
}

bool Observer::AllExecutorsBecomeIdle() {
  return std::ranges::all_of(cluster_.executors(), [](const Program& executor) {
    return Eventually([&] { return StatusOf(executor).state() == v1::EXECUTOR_STATE_IDLE; },
                      absl::Minutes(1));
  });
}

std::vector<std::string> Observer::Inputs(const std::string& task) const {
  std::vector<std::string> inputs;
  std::ifstream log(cluster_.shared() / (task + ".log"));
  // A line without its end is still being written.
  for (std::string line; std::getline(log, line) && !log.eof();) {
    const std::vector<std::string> words = absl::StrSplit(line, ' ');
    if (words[0] == "ready") inputs.emplace_back("launch");
    if (words[0] == "button-down")
      inputs.push_back(absl::StrCat("click ", words.at(2), " ", words.at(3)));
    // The scripts type only small letters and digits, which are their own keys' names.
    if (words[0] == "key-down") inputs.push_back(words.at(1));
  }
  return inputs;
}

}  // namespace steadyhand::testing
