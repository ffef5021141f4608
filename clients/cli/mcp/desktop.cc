#include "clients/cli/mcp/desktop.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "clients/cli/describe.h"
#include "clients/cli/long_call.h"
#include "clients/cli/mcp/desktop_actions.h"
#include "clients/cli/mcp/page_actions.h"
#include "clients/cli/mcp/progress.h"
#include "clients/cli/outcomes.h"
#include "clients/cli/terminal.h"
#include "clients/cli/waits.h"
#include "services/lib/base/reasons.h"
#include "services/lib/session/actions.h"
#include "services/planner/toolsets/tool_input.h"

namespace steadyhand::cli::mcp {
namespace {

// Empty if the work may be done again.
std::string WarnOfCommit(v1::Commit commit) {
  if (commit == v1::COMMIT_COMMITTED) return "The work was committed, so do not do it again.\n";
  if (commit != v1::COMMIT_IN_DOUBT) return "";
  return "The commit is in doubt: the work may have taken effect. Do not do it again. Tell the "
         "user that a person must look.\n";
}

std::string DescribeEnding(const v1::Session& session) {
  const std::string cause = OneLine(session.result().message(), 500);
  const std::string warning = WarnOfCommit(session.result().commit());
  return absl::StrCat(
      "Your desktop is gone, with all that was open or saved on it. Its session's "
      "state is ",
      DescribeState(session), cause.empty() ? "" : ": ", cause, "\n",
      warning.empty() ? "To start over on a fresh one, call close_desktop first.\n" : warning);
}

}  // namespace

Desktop::Desktop(Backend& backend, v1::SessionSpec spec)
    : backend_(backend), spec_(std::move(spec)) {
  spec_.set_mode(v1::MODE_DIRECT);
  // These are for the model of a task.
  spec_.clear_model();
  spec_.clear_instructions();
  spec_.clear_result_schema();
  spec_.mutable_tools()->clear_caller_tools();
  spec_.mutable_waits()->clear_allow_questions();
  spec_.mutable_limits()->clear_max_steps();
  // A client would shrink a larger picture, and the model's points would miss.
  if (!spec_.desktop().has_max_image_size()) {
    spec_.mutable_desktop()->mutable_max_image_size()->set_width(1280);
    spec_.mutable_desktop()->mutable_max_image_size()->set_height(800);
  }
}

absl::StatusOr<Result> Desktop::Screenshot(const Call& call) {
  if (!OwesAnswer()) return Look(call);
  ASSIGN_OR_RETURN(Result result, Collect(call));
  if (!lease_.batch->names.empty()) result.text = "Your earlier actions:\n" + result.text;
  if (!lease_.ending.empty()) return result;
  // That answer may be old. It stays owed if this call is given up.
  Batch earlier = *lease_.batch;
  const absl::StatusOr<Result> now = Look(call);
  lease_.batch = std::move(earlier);
  lease_.answered = call.stop;
  if (!now.ok()) {
    absl::StrAppend(&result.text, "There is no newer screenshot. ", now.status().message());
    return result;
  }
  result.text += now->text;
  result.png = now->png;
  return result;
}

absl::StatusOr<Result> Desktop::Act(const Call& call) {
  if (OwesAnswer()) return AnswerInstead(call);
  std::string opening;
  if (!lease_.screen.has_size()) {
    const absl::StatusOr<Result> look = Look(call);
    if (!look.ok()) return Annotate(look.status(), "These actions were not sent");
    if (look->is_error) return Result{"These actions were not sent.\n" + look->text, "", true};
    opening = look->text;
    lease_.seen.clear();
  }
  absl::StatusOr<Batch> batch = ReadBatch(call.arguments, lease_.screen);
  if (!batch.ok()) return Annotate(batch.status(), opening + "Nothing was sent");
  batch->request.set_frame_sha256(lease_.seen);
  ASSIGN_OR_RETURN(Result result, Send(*std::move(batch), call));
  result.text = opening + result.text;
  return result;
}

absl::StatusOr<Result> Desktop::Observe(const Call& call) {
  return SendIfValid(ReadObservation(call.arguments), call);
}

absl::StatusOr<Result> Desktop::Browse(const Call& call) {
  return SendIfValid(ReadPageBatch(call.arguments, lease_.viewport), call);
}

absl::StatusOr<Result> Desktop::Close(const Call& call) {
  ASSIGN_OR_RETURN(planner::ToolInput input, planner::ToolInput::Parse(call.arguments.dump()));
  const std::string summary = input.Has("summary") ? input.Text("summary") : "";
  RETURN_IF_ERROR(input.Finish());
  if (lease_.name.empty()) return Result{"No desktop is open."};
  Result result;
  if (!summary.empty()) {
    if (OwesAnswer()) return AnswerInstead(call);
    Batch claim;
    claim.request.mutable_done()->set_summary(summary);
    const absl::StatusOr<Result> graded = Send(std::move(claim), call);
    if (!graded.ok() && lease_.ending.empty()) return graded.status();
    result =
        graded.value_or(Result{"The desktop was gone already, so nothing was graded.\n", "", true});
    if (lease_.ending.empty()) return Result{result.text + "The desktop stays open.", "", true};
  } else {
    const absl::Status asked = backend_.Cancel(lease_.name, "its MCP client closed it");
    if (!absl::IsNotFound(asked)) RETURN_IF_ERROR(asked);
    if (OwesAnswer() && !lease_.batch->names.empty()) {
      result.text = "Your last actions had no answer, and may have been carried out.\n";
    }
  }
  AddCommit(result, call);
  lease_ = {};
  result.text += "The desktop is closed. The next call opens a fresh one.";
  return result;
}

// For a session that has ended, or has been asked to.
void Desktop::AddCommit(Result& result, const Call& call) const {
  if (std::ranges::none_of(spec_.goals(), &v1::Goal::commits)) return;
  v1::WaitSessionRequest request;
  request.set_name(lease_.name);
  const auto session = LongCall(
      backend_.planner(), &Planner::Stub::WaitSession, request,
      {.limit = {.timeout = std::max(call.TimeLeft(), absl::Seconds(5)), .stop = call.stop}});
  const v1::Commit commit = session.ok() ? session->result().commit() : v1::COMMIT_IN_DOUBT;
  result.text += WarnOfCommit(commit);
  result.is_error |= commit == v1::COMMIT_IN_DOUBT;
}

bool Desktop::OwesAnswer() const {
  return lease_.batch && (!lease_.answered || lease_.answered->stop_requested());
}

absl::Status Desktop::Open(const Call& call) {
  if (!lease_.ending.empty()) {
    return absl::FailedPreconditionError("Nothing was sent. " + lease_.ending);
  }
  if (!lease_.name.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(lease_.name, backend_.Create(spec_, lease_.request_id, call));
  return absl::OkStatus();
}

absl::StatusOr<Result> Desktop::Look(const Call& call) {
  Batch look;
  EndWithPicture(look.request);
  return Send(std::move(look), call);
}

absl::StatusOr<Result> Desktop::Send(Batch batch, const Call& call) {
  RETURN_IF_ERROR(Open(call));
  if (call.stop.stop_requested() || call.TimeLeft() <= absl::ZeroDuration()) {
    return absl::DeadlineExceededError("Nothing was sent: this call's time is up. Call again.");
  }
  batch.request.set_name(lease_.name);
  batch.request.set_request_id(RequestIdOr(""));
  lease_.batch = std::move(batch);
  return Collect(call);
}

absl::StatusOr<Result> Desktop::SendIfValid(absl::StatusOr<Batch> batch, const Call& call) {
  if (OwesAnswer()) return AnswerInstead(call);
  if (!batch.ok()) return Annotate(batch.status(), "Nothing was sent");
  return Send(*std::move(batch), call);
}

absl::StatusOr<Result> Desktop::AnswerInstead(const Call& call) {
  const absl::StatusOr<Result> earlier = Collect(call);
  return Result{
      .text = absl::StrCat("Nothing of this call was done, because you have not had the answer to "
                           "an earlier one. Of that earlier call:\n",
                           earlier.ok() ? earlier->text : earlier.status().message()),
      .png = earlier.ok() ? earlier->png : "",
      .is_error = true};
}

absl::StatusOr<Result> Desktop::Collect(const Call& call) {
  lease_.answered.reset();
  std::stop_source leave;
  const std::stop_callback relay(call.stop, [&leave] { leave.request_stop(); });
  v1::Session latest;
  const auto on_look = [&](const v1::Session& session) {
    latest = session;
    call.progress(DescribeProgress(session));
    // Nobody may be watching, so the model must be told at once.
    if (NewestWait(session) > lease_.told_wait) leave.request_stop();
  };
  absl::StatusOr<v1::ActResponse> response = LongCall(
      backend_.planner(), &Planner::Stub::Act, lease_.batch->request,
      {.limit = {.timeout = call.TimeLeft(), .stop = leave.get_token()}, .on_look = on_look});
  if (response.ok()) {
    lease_.answered = call.stop;
    return Report(*std::move(response), call);
  }
  if (!MayHaveArrived(response.status())) return ExplainRefusal(response.status(), call);
  lease_.told_wait = NewestWait(latest);
  return ExplainSilence(response.status(), latest);
}

absl::Status Desktop::ExplainSilence(const absl::Status& error, const v1::Session& session) const {
  std::string cause = DescribeDelay(session);
  if (!session.waits().empty()) cause += backend_.AskForAPerson(lease_.name);
  if (cause.empty()) cause = absl::StrCat("Cause: ", error.message(), "\n");
  return absl::UnavailableError(absl::StrCat(
      "There is no answer yet.\n", cause,
      lease_.batch->names.empty() ? "" : "The actions may still run, so do not send them again. ",
      "Call screenshot to go on waiting."));
}

absl::Status Desktop::ExplainRefusal(const absl::Status& error, const Call& call) {
  lease_.batch.reset();
  if (ReasonOf(error) != reasons::kSessionEnded) return Annotate(error, "Nothing was sent");
  ASSIGN_OR_RETURN(const v1::Session session, backend_.Find(lease_.name, call));
  lease_.ending = DescribeEnding(session);
  return Open(call);
}

// Until its first input, a session that loses its desktop goes on with another.
bool Desktop::WasReplaced(const Call& call) {
  if (lease_.touched) return false;
  const absl::StatusOr<v1::Session> session = backend_.Find(lease_.name, call);
  if (!session.ok() || session->last_sequence() <= lease_.read_through) return false;
  v1::WatchSessionRequest request;
  request.set_name(lease_.name);
  request.set_after_sequence(lease_.read_through);
  std::stop_source enough;
  bool lost = false;
  const auto on_item = [&](const v1::WatchSessionResponse& item) {
    lost |= item.event().has_desktop_lost();
    lease_.read_through = std::max(lease_.read_through, item.event().sequence());
    if (lease_.read_through >= session->last_sequence()) enough.request_stop();
  };
  rpc::Stream(backend_.planner().stub(), &Planner::Stub::WatchSession, request, on_item,
              {.stop = enough.get_token()})
      .IgnoreError();
  return lost;
}

void Desktop::NoteFrames(const v1::ActResponse& response, bool shown) {
  const int last = LastWithFrame(response);
  for (int i = 0; i <= last; ++i) {
    const v1::Action& action = lease_.batch->request.actions(i);
    const v1::ActionResult& result = response.results(i);
    // A refusal comes with the usual picture, whatever the action.
    const bool other_scale = (action.has_zoom() || action.browser().screenshot().full_page()) &&
                             result.outcome() == v1::OUTCOME_DONE;
    if (!result.has_frame() || other_scale) continue;
    (result.frame().of_page() ? lease_.viewport : lease_.screen) = result.frame();
    if (i == last && shown && !result.frame().of_page())
      lease_.seen = result.frame().image().sha256();
  }
}

Result Desktop::Report(v1::ActResponse response, const Call& call) {
  const Batch& batch = *lease_.batch;
  Result result{.png = std::move(*response.mutable_image())};
  NoteFrames(response, /*shown=*/!result.png.empty());
  if (LastWithFrame(response) >= 0 && result.png.empty()) {
    result.text = "The picture is too large to send. Zoom in on a part.\n";
  }
  if (WasReplaced(call) && std::exchange(lease_.announced, false)) {
    result.text += "The desktop that you saw before was lost. It had had no input from you.\n";
  }
  for (int i = 0; i < response.results_size(); ++i) {
    lease_.touched |=
        SendsInput(batch.request.actions(i)) && response.results(i).outcome() == v1::OUTCOME_DONE;
  }
  const bool sized = lease_.screen.has_size();
  if ((sized || lease_.viewport.has_size()) && !std::exchange(lease_.announced, true)) {
    absl::StrAppend(&result.text, "This is a fresh desktop, ", lease_.name,
                    sized ? ". Its screenshots are " : ". Screenshots of its pages are ",
                    Describe((sized ? lease_.screen : lease_.viewport).size()), ".\n");
  }
  result.text += DescribeResults(batch, response, lease_.screen);
  const ExitCode outcome = ExitCodeOf(response, batch.request.has_done());
  result.is_error = outcome != ExitCode::kSucceeded;
  if (outcome == ExitCode::kInDoubt) {
    result.text += "Input may have arrived, in whole or in part. Look before you repeat it.\n";
  }
  if (response.has_result()) {
    v1::Session ended;
    ended.set_state(response.state());
    *ended.mutable_result() = response.result();
    lease_.ending = DescribeEnding(ended);
  }
  result.text +=
      lease_.ending.empty() || batch.request.has_done() ? FormatNews(response) : lease_.ending;
  if (result.text.empty()) result.text = "The screen now.\n";
  return result;
}

}  // namespace steadyhand::cli::mcp
