#include "clients/cli/mcp/tasks.h"

#include <algorithm>
#include <limits>

#include <absl/strings/str_cat.h>

#include "clients/cli/describe.h"
#include "clients/cli/long_call.h"
#include "clients/cli/mcp/progress.h"
#include "clients/cli/terminal.h"
#include "clients/cli/waits.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/text.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/planner/toolsets/tool_input.h"

namespace steadyhand::cli::mcp {
namespace {

constexpr size_t kLongestReport = 64 << 10;

absl::StatusOr<planner::ToolInput> InputOf(const Call& call) {
  return planner::ToolInput::Parse(call.arguments.dump());
}

absl::StatusOr<std::string> SessionOf(const Call& call) {
  ASSIGN_OR_RETURN(planner::ToolInput input, InputOf(call));
  std::string name = input.Text("session");
  RETURN_IF_ERROR(input.Finish());
  return name;
}

bool IsVerified(const v1::Session& session) {
  return session.state() == v1::SESSION_STATE_SUCCEEDED &&
         session.result().verification() >= v1::VERIFICATION_MODEL_VERIFIED;
}

Json FactsOf(const v1::Session& session) {
  const v1::SessionResult& result = session.result();
  Json facts = {{"session", session.name()},
                {"state", EnumWords(v1::SessionState_Name(session.state()), "SESSION_STATE_")},
                {"verified", IsVerified(session)}};
  if (result.verification() != v1::VERIFICATION_UNSPECIFIED) {
    facts["verification"] = Describe(result.verification());
  }
  if (HasEnded(session)) facts["input_sent"] = result.input_sent();
  if (result.commit() != v1::COMMIT_UNSPECIFIED) {
    facts["commit"] = EnumWords(v1::Commit_Name(result.commit()), "COMMIT_");
  }
  if (NewestWait(session) != 0) facts["wait"] = NewestWait(session);
  return facts;
}

}  // namespace

Tasks::Tasks(Backend& backend, v1::SessionSpec spec) : backend_(backend), spec_(std::move(spec)) {
  spec_.mutable_limits()->clear_max_idle();
  spec_.mutable_waits()->set_allow_questions(true);
  if (spec_.goals().empty()) spec_.add_goals();
}

absl::StatusOr<Result> Tasks::Run(const Call& call) {
  v1::SessionSpec spec = spec_;
  v1::Goal& goal = *spec.mutable_goals(0);
  ASSIGN_OR_RETURN(planner::ToolInput input, InputOf(call));
  goal.set_task(input.Text("task"));
  const std::string done_when = input.Has("done_when") ? input.Text("done_when") : "";
  if (goal.done_when().empty()) goal.set_done_when(done_when);
  if (input.Flag("commits")) goal.set_commits(true);
  RETURN_IF_ERROR(input.Finish());

  const std::string digest = Sha256Hex(goal.SerializeAsString());
  std::string request_id;
  const bool repeats = ChooseRequestId(digest, request_id);
  const absl::StatusOr<std::string> name = backend_.Create(std::move(spec), request_id, call);
  if (!name.ok() && MayHaveArrived(name.status())) {
    return Annotate(name.status(),
                    "The task may have started. The very same call will not start it twice");
  }
  Result result;
  if (name.ok()) result = Follow(*name, call);
  const std::lock_guard lock(mutex_);
  if (!name.ok()) {
    if (!repeats) starts_.erase(digest);
    return Annotate(name.status(), "The task was not started");
  }
  starts_[digest] = {request_id, call.stop};
  origins_[*name] = {digest, request_id};
  if (repeats) {
    result.text =
        "You have asked for this task before and missed an answer, so it was not started a "
        "second time. This is that earlier one.\n" +
        result.text;
    result.structured["report"] = result.text;
  }
  return result;
}

absl::StatusOr<Result> Tasks::Wait(const Call& call) {
  ASSIGN_OR_RETURN(const std::string name, SessionOf(call));
  RETURN_IF_ERROR(FindTask(name, call).status());
  NoteFollower(name, call);
  return Follow(name, call);
}

absl::StatusOr<Result> Tasks::Answer(const Call& call) {
  ASSIGN_OR_RETURN(planner::ToolInput input, InputOf(call));
  v1::RespondRequest request;
  request.set_name(input.Text("session"));
  request.set_wait_id(input.Integer("wait", 1, std::numeric_limits<int>::max()));
  request.mutable_response()->set_text(input.Text("answer"));
  request.set_request_id(RequestIdOr(""));
  RETURN_IF_ERROR(input.Finish());
  ASSIGN_OR_RETURN(const v1::Session session, FindTask(request.name(), call));
  const auto wait = std::ranges::find(session.waits(), request.wait_id(), &v1::OpenWait::id);
  if (wait == session.waits().end()) {
    return absl::FailedPreconditionError(
        absl::StrCat("The task has no open wait ", request.wait_id(), ". Call wait_task."));
  }
  // The key may well be allowed more, and a check must not be passed by whoever it checks.
  if (wait->kind() != v1::WAIT_KIND_QUESTION) {
    return absl::PermissionDeniedError("That is no question. " +
                                       backend_.AskForAPerson(request.name()));
  }
  NoteFollower(request.name(), call);
  RETURN_IF_ERROR(backend_.planner().Call(&Planner::Stub::Respond, request).status());
  return Follow(request.name(), call);
}

absl::StatusOr<Result> Tasks::Cancel(const Call& call) {
  ASSIGN_OR_RETURN(const std::string name, SessionOf(call));
  RETURN_IF_ERROR(FindTask(name, call).status());
  NoteFollower(name, call);
  RETURN_IF_ERROR(backend_.Cancel(name, "its MCP client cancelled it"));
  {
    const std::lock_guard lock(mutex_);
    told_waits_[name] = std::numeric_limits<int64_t>::max();
  }
  Result result = Follow(name, call);
  if (TextMember(result.structured, "state") == "cancelled") result.is_error = false;
  return result;
}

bool Tasks::ChooseRequestId(const std::string& digest, std::string& id) {
  const std::lock_guard lock(mutex_);
  Start& start = starts_[digest];
  const bool owed = start.OwesAnswer();
  start = {owed ? start.request_id : RequestIdOr("")};
  id = start.request_id;
  return owed;
}

void Tasks::NoteFollower(const std::string& name, const Call& call) {
  const std::lock_guard lock(mutex_);
  const auto origin = origins_.find(name);
  if (origin == origins_.end()) return;
  const auto& [digest, request_id] = origin->second;
  Start& start = starts_[digest];
  if (start.request_id == request_id || !start.OwesAnswer()) start = {request_id, call.stop};
}

absl::StatusOr<v1::Session> Tasks::FindTask(const std::string& name, const Call& call) {
  ASSIGN_OR_RETURN(v1::Session session, backend_.Find(name, call));
  if (session.spec().mode() == v1::MODE_AUTONOMOUS) return session;
  return absl::InvalidArgumentError(name + " is your desktop, and no task");
}

Result Tasks::Follow(const std::string& name, const Call& call) {
  v1::WaitSessionRequest request;
  request.set_name(name);
  const absl::Duration time = std::max(call.TimeLeft(), absl::ZeroDuration());
  *request.mutable_timeout() = ToProto(time);
  {
    const std::lock_guard lock(mutex_);
    request.set_waits_after(told_waits_[name]);
  }
  const auto session =
      LongCall(backend_.planner(), &Planner::Stub::WaitSession, request,
               {.limit = {.timeout = time + rpc::kCallTimeout, .stop = call.stop},
                .on_look = [&](const v1::Session& now) { call.progress(DescribeProgress(now)); }});
  if (call.stop.stop_requested()) {
    const absl::Status asked = backend_.Cancel(name, "its MCP client gave the call up");
    if (!asked.ok()) Note(absl::StrCat("Cannot cancel ", name, ": ", asked.message()));
  }
  if (!session.ok()) {
    return {.text = absl::StrCat("Cannot tell how ", name, " stands: ", session.status().message(),
                                 "\nIt may still be running. Call wait_task, not run_task."),
            .is_error = true};
  }
  const std::lock_guard lock(mutex_);
  told_waits_[name] = std::max(told_waits_[name], NewestWait(*session));
  return Report(*session);
}

Result Tasks::Report(const v1::Session& session) const {
  std::string text = Abbreviate(
      absl::StrCat("Session: ", session.name(), "\n", Summarize(session), DescribeDelay(session)),
      kLongestReport);
  for (const v1::OpenWait& wait : session.waits()) {
    text += wait.kind() == v1::WAIT_KIND_QUESTION
                ? "Call answer_task. If you do not know the answer, ask the user first.\n"
                : backend_.AskForAPerson(session.name());
  }
  if (!HasEnded(session)) text += "The task has not ended. Call wait_task to go on waiting.\n";
  Result result{.text = text,
                .is_error = HasEnded(session) && session.state() != v1::SESSION_STATE_SUCCEEDED,
                .structured = FactsOf(session)};
  // Some clients show a model nothing but this object.
  result.structured["report"] = text;
  return result;
}

}  // namespace steadyhand::cli::mcp
