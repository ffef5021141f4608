#include "clients/cli/mcp/backend.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "clients/cli/creation.h"
#include "clients/cli/files.h"
#include "clients/cli/local_stacks.h"
#include "clients/cli/long_call.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/text.h"

namespace steadyhand::cli::mcp {
namespace {

constexpr char kServerLabel[] = "mcp";
constexpr size_t kMostSessions = 10'000;

Patience PatienceOf(const Call& call) {
  return {std::min(call.TimeLeft(), absl::Seconds(10)), call.stop};
}

}  // namespace

Backend::Backend(const Options& options)
    : options_(options), label_(RandomHex(8)), location_(options.location) {}

absl::Status Backend::Connect(const std::stop_token& stop) {
  const std::lock_guard lock(mutex_);
  if (sessions_.size() >= kMostSessions) {
    return absl::ResourceExhaustedError(absl::StrCat("this server has had its ", kMostSessions,
                                                     " sessions, and must be restarted"));
  }
  if (planner_) return absl::OkStatus();
  if (options_.local && stack_ == nullptr) {
    ASSIGN_OR_RETURN(stack_, StartOwnStack(options_.stack, Overlap::kUseAnotherFolder, stop));
    location_.dir = stack_->folder().path();
  }
  ASSIGN_OR_RETURN(const Target target, location_.FindPlanner());
  Planner planner(target);
  if (options_.local) RETURN_IF_ERROR(CancelLeftovers(planner));
  RETURN_IF_ERROR(UploadInputs(planner, options_.spec.inputs, stop));
  planner_ = std::move(planner);
  return absl::OkStatus();
}

absl::StatusOr<std::string> Backend::Create(v1::SessionSpec spec, const std::string& request_id,
                                            const Call& call) {
  RETURN_IF_ERROR(Connect(call.stop));
  (*spec.mutable_labels())[kServerLabel] = label_;
  v1::CreateSessionRequest request;
  *request.mutable_spec() = std::move(spec);
  request.set_request_id(request_id);
  // Even if the call is given up: a try may have arrived, and it takes the name to cancel that.
  const Patience patience = {.time = PatienceOf(call).time};
  ASSIGN_OR_RETURN(const v1::Session session,
                   planner_->Call(&Planner::Stub::CreateSession, request, patience));
  Note("Opened " + session.name());
  const std::lock_guard lock(mutex_);
  sessions_.push_back(session.name());
  return session.name();
}

absl::StatusOr<v1::Session> Backend::Find(const std::string& name, const Call& call) {
  if (const std::lock_guard lock(mutex_); std::ranges::count(sessions_, name) == 0) {
    return absl::NotFoundError("you have started no session " + Quote(Abbreviate(name, 80)));
  }
  return ReadSession(*planner_, name, PatienceOf(call));
}

absl::Status Backend::Cancel(const std::string& name, const std::string& reason) const {
  v1::CancelSessionRequest request;
  request.set_name(name);
  request.set_reason(reason);
  request.set_request_id(RequestIdOr(""));
  return planner_->Call(&Planner::Stub::CancelSession, request).status();
}

absl::Status Backend::EndSessions() {
  const std::lock_guard lock(mutex_);
  if (!planner_) return absl::OkStatus();
  v1::CancelSessionsRequest request;
  (*request.mutable_selector()->mutable_labels())[kServerLabel] = label_;
  request.set_reason("its MCP client has gone");
  request.set_request_id(RequestIdOr(""));
  const auto asked = planner_->Call(&Planner::Stub::CancelSessions, request);
  RETURN_IF_ERROR(Annotate(asked.status(), absl::StrCat("sessions with the label ", kServerLabel,
                                                        "=", label_, " may still be running")));
  if (stack_ == nullptr) return absl::OkStatus();
  // The stack is about to stop, and its history would show them as running.
  const absl::Time deadline = SteadyNow() + absl::Seconds(5);
  for (auto name = sessions_.rbegin(); name != sessions_.rend(); ++name) {
    v1::WaitSessionRequest wait;
    wait.set_name(*name);
    const rpc::CallOptions limit = {.timeout = deadline - SteadyNow()};
    if (!rpc::Call(planner_->stub(), &Planner::Stub::WaitSession, wait, limit).ok()) break;
  }
  return absl::OkStatus();
}

std::string Backend::AskForAPerson(const std::string& name) const {
  return absl::StrCat(
      "Only a person may respond to this. Tell the user, who can do so in Steadyhand's console or "
      "at a terminal: ",
      InvokedAs(), " watch ",
      location_.dir.empty() ? "" : "--dir " + ShellWord(location_.dir) + " ", name, "\n");
}

}  // namespace steadyhand::cli::mcp
