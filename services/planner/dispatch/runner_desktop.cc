// The runner's dealings with the desktop: this is the planner's half of "at most once".

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/lib/base/log.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/rpc/limits.h"
#include "services/lib/session/actions.h"
#include "services/planner/dispatch/runner.h"
#include "services/planner/dispatch/session_metrics.h"
#include "services/planner/loop/turns.h"
#include "services/planner/pool/needs.h"

namespace steadyhand::planner {
namespace {

// How soon a waiting session learns that its desktop has gone.
constexpr absl::Duration kWaitCheckInterval = absl::Seconds(10);

// A stale epoch usually means that another planner has taken over, and then nothing that we add
// is committed. If it is, our claim stands, and the executor has seen one that the record lost.
bool ShowsDivergence(const absl::Status& status) {
  const std::string reason = ReasonOf(status);
  return reason == reasons::kRecordDiverged || reason == reasons::kStaleEpoch;
}

v1::SessionEnded Diverged() {
  v1::SessionEnded ending = Failed(
      v1::FAILURE_REASON_RECORD_DIVERGED,
      "the desktop is ahead of the record, so the database has lost a commit. The history may "
      "lack actions that were carried out");
  ending.mutable_result()->set_input_sent(true);
  return ending;
}

void AddBrowser(const State& state, const v1::DesktopLeased& desktop,
                const v1::BrowserSettings& browser, wire::PerformRequest& request) {
  *request.mutable_browser() = browser;
  *request.mutable_browser()->mutable_viewport() = desktop.viewport();
  // A caller who takes pictures at their own size gets a whole page at its own size too.
  if (state.session.spec().mode() != v1::MODE_DIRECT ||
      desktop.page_image_size().SerializeAsString() != desktop.viewport().SerializeAsString()) {
    *request.mutable_page_image_size() = desktop.page_image_size();
  }
  for (const v1::Policy& policy : state.policies) {
    if (policy.has_urls()) *request.add_url_patterns() = policy.urls();
  }
}

bool WasInterrupted(const absl::Status& status) {
  return absl::IsCancelled(status) || absl::IsDeadlineExceeded(status);
}

}  // namespace

absl::Status Runner::Take(const steps::Lease& /*step*/, const std::stop_token& stop) {
  RETURN_IF_ERROR(log_.Commit());
  if (!claimed_.admitted()) {
    // The database's clock says that the wait is over, and ours does not yet.
    Pause(rpc::kRetryPause, stop);
    return absl::CancelledError("the session may not start yet");
  }
  const v1::SessionSpec& spec = log_.state().session.spec();
  v1::Event event;
  v1::DesktopLeased& leased = *event.mutable_desktop_leased();
  if (spec.mode() == v1::MODE_PREDICT) {
    log_.Add(std::move(event));
    return absl::OkStatus();
  }
  const v1::DesktopSettings& wanted = spec.desktop();
  wire::AcquireRequest request;
  *request.mutable_session() = claim().session();
  request.set_epoch(claim().epoch());
  const absl::StatusOr<std::optional<Pools::Grant>> offer =
      surroundings_.pools.Acquire(wanted.pool(), request, log_.state().lost_executors);
  if (!offer.ok()) return End(Diverged());
  const std::optional<Pools::Grant>& grant = *offer;
  if (!grant) return absl::CancelledError("no desktop is on offer");

  leased.set_executor(grant->link->address());
  *leased.mutable_screen_size() = grant->lease.screen_size();
  const auto shown = [&](const v1::Size& native) {
    return spec.mode() == v1::MODE_DIRECT
               ? FitWithin(native, wanted.max_image_size())
               : ImageSizeFor(model_.info, native, wanted.max_image_size());
  };
  *leased.mutable_image_size() = shown(leased.screen_size());
  if (spec.has_browser() && grant->lease.viewport().width() > 0) {
    *leased.mutable_viewport() =
        spec.browser().has_viewport() ? spec.browser().viewport() : grant->lease.viewport();
    *leased.mutable_page_image_size() = shown(leased.viewport());
  }
  log_.Add(std::move(event));
  log_.AddLeaseToken(grant->lease.token());
  // When the session was created, there may have been no executor to ask. The unused lease expires.
  if (const absl::Status served = CheckNeeds(spec, grant->lease.capabilities()); !served.ok()) {
    return End(Failed(v1::FAILURE_REASON_SETUP_FAILED, served.message()));
  }
  RETURN_IF_ERROR(log_.Commit());
  SetDesktop(grant->link, grant->lease.token());
  return absl::OkStatus();
}

absl::Status Runner::Take(const steps::Start& step, const std::stop_token& stop) {
  // A desktop found lost before the intent is recorded leaves no action in doubt. This also turns
  // a new lease, which would expire within seconds, into one that outlasts this planner.
  const absl::Status confirmed = desktop_ != nullptr ? desktop_->Confirm(stop) : absl::OkStatus();
  if (WasInterrupted(confirmed)) return absl::OkStatus();
  if (!confirmed.ok()) return LoseDesktop(confirmed);
  log_.Add(step.event);
  return absl::OkStatus();
}

absl::StatusOr<wire::PerformRequest> Runner::RequestFor(const Tenure& tenure, const Batch& batch) {
  const State& state = log_.state();
  const std::vector<v1::Action> actions = RunningActions(batch);
  wire::PerformRequest request;
  request.set_batch_hash(tenure.batch_hash);
  request.set_previous_batch_hash(tenure.previous_batch_hash);
  request.mutable_actions()->Add(actions.begin(), actions.end());
  *request.mutable_image_size() = tenure.desktop.image_size();
  *request.mutable_settle() = state.session.spec().desktop().settle();
  if (tenure.desktop.has_viewport()) AddBrowser(state, tenure.desktop, browser_, request);
  if (batch.proposal.errand() == v1::ERRAND_PERSON) {
    // A person is bound by the operator alone, and can type no secret.
    const int callers = state.session.spec().has_policy() ? 1 : 0;
    request.mutable_policies()->Add(state.policies.begin(), state.policies.end() - callers);
    typed_text_.Unmask(batch.proposal.calls(0).call_id(), request);
    return request;
  }
  if (!tenure.errand && batch.running) {
    request.mutable_policies()->Add(state.policies.begin(), state.policies.end());
    request.set_frame_sha256(batch.running->frame_sha256());
    request.set_approved(batch.running->approval() != 0 || batch.proposal.routine_step() != 0);
  }
  for (const v1::Action& action : actions) {
    if (!action.has_put_file() && !action.has_expect()) continue;
    wire::Blob& blob = *request.add_blobs();
    *blob.mutable_ref() =
        action.has_expect() ? action.expect().frame().image() : action.put_file().content();
    ASSIGN_OR_RETURN(*blob.mutable_data(), log_.ReadBlob(blob.ref()));
  }
  *request.mutable_secrets() = secrets_;
  return request;
}

absl::Status Runner::Take(const steps::Execute& /*step*/, const std::stop_token& stop) {
  RETURN_IF_ERROR(log_.Commit());
  const std::optional<Tenure>& tenure = log_.state().tenure;
  const Batch* batch = BatchInFlight(log_.state());
  if (!tenure || batch == nullptr) return absl::InternalError("there is no batch");
  ASSIGN_OR_RETURN(const wire::PerformRequest request, RequestFor(*tenure, *batch));
  const absl::Time start = SteadyNow();
  absl::StatusOr<wire::BatchReport> report = desktop_->Perform(request, TimeLeft(), stop);
  if (WasInterrupted(report.status())) return absl::OkStatus();
  if (!report.ok()) return LoseDesktop(report.status());
  CountActionsTime(SteadyNow() - start);
  if (report->results_size() != request.actions_size()) {
    return LoseDesktop(absl::InternalError("the executor's report does not cover the batch"));
  }
  const std::string lost = report->desktop_lost();
  const bool in_doubt = std::ranges::any_of(report->results(), [](const v1::ActionResult& result) {
    return result.outcome() == v1::OUTCOME_UNKNOWN;
  });
  AddResults(*std::move(report));
  // After input of unknown fate, the model is never just told to go on.
  if (lost.empty() && !in_doubt) return absl::OkStatus();
  return LoseDesktop(absl::UnavailableError(lost.empty() ? "an action's fate is unknown" : lost));
}

absl::Status Runner::Take(const steps::Await& step, const std::stop_token& stop) {
  RETURN_IF_ERROR(log_.Commit());
  if (!Pause(std::min(step.until - absl::Now(), kWaitCheckInterval), stop)) return absl::OkStatus();
  const absl::Status confirmed =
      step.needs_desktop && desktop_ != nullptr ? desktop_->Confirm(stop) : absl::OkStatus();
  if (!confirmed.ok() && !WasInterrupted(confirmed)) return LoseDesktop(confirmed);
  // A response that came in time counts, even if its notice is late.
  return ConsumeInbox();
}

absl::Status Runner::Take(const steps::Finish& step, const std::stop_token& /*stop*/) {
  const std::optional<Tenure>& tenure = log_.state().tenure;
  if (!tenure) return End(step.ending);
  const Batch* batch = BatchInFlight(log_.state());
  const bool in_flight = batch != nullptr;
  if (desktop_ == nullptr) {
    if (in_flight && !batch->handed_out) {
      AddResultsOfAll(v1::OUTCOME_SKIPPED, "The session ended before the caller got this.");
    }
    return End(step.ending);
  }
  absl::StatusOr<wire::BatchReport> report = desktop_->Fence(in_flight, quit_.get_token());
  if (absl::IsCancelled(report.status())) return report.status();
  if (ShowsDivergence(report.status())) return End(Diverged());
  if (!report.ok()) return End(step.ending);

  if (report->batch_hash() == tenure->batch_hash) {
    if (in_flight) AddResults(*std::move(report));
  } else if (in_flight && report->batch_hash() == tenure->previous_batch_hash) {
    AddResultsOfAll(v1::OUTCOME_SKIPPED, "The session ended before this reached the desktop.");
  } else {
    return End(Diverged());
  }
  return End(step.ending);
}

void Runner::AddResults(wire::BatchReport report) {
  const Batch& batch = *BatchInFlight(log_.state());
  if (batch.proposal.errand() == v1::ERRAND_PERSON) {
    TypedText::MaskReport(RunningActions(batch), report);
  }
  v1::Event event;
  event.mutable_batch_finished()->set_started_sequence(batch.started_sequence);
  event.mutable_batch_finished()->mutable_results()->Swap(report.mutable_results());
  log_.Add(std::move(event));
  for (wire::Blob& blob : *report.mutable_blobs()) log_.AddBlob(std::move(blob));
}

void Runner::AddResultsOfAll(v1::Outcome outcome, absl::string_view message) {
  const Batch* batch = BatchInFlight(log_.state());
  if (batch == nullptr) return;
  wire::BatchReport report;
  for (int i = 0; i < batch->running->action_count(); ++i) {
    *report.add_results() = MakeResult(outcome, message);
  }
  AddResults(std::move(report));
}

absl::Status Runner::LoseDesktop(const absl::Status& cause) {
  if (ShowsDivergence(cause)) return End(Diverged());
  LogWarning("lost a desktop", {{"session", claim().session().name()}, {"error", cause.message()}});
  AddResultsOfAll(v1::OUTCOME_UNKNOWN, "The desktop was lost before it reported on this.");
  if (const State& state = log_.state(); state.held && state.ending) return End(*state.ending);
  if (log_.state().input_sent) return End(Failed(v1::FAILURE_REASON_DESKTOP_LOST, cause.message()));

  v1::Event event;
  event.mutable_desktop_lost()->set_message(ToValidUtf8(cause.message()));
  log_.Add(std::move(event));
  RETURN_IF_ERROR(log_.Commit());
  std::unique_lock lock(mutex_);
  const std::unique_ptr<LeasedDesktop> abandoned = std::move(desktop_);
  lock.unlock();
  // Its executor may be alive, with only the display gone.
  abandoned->Release(claim().session()).IgnoreError();
  chat_ = surroundings_.providers.NewChat();
  return absl::OkStatus();
}

absl::Status Runner::End(v1::SessionEnded ending) {
  AddResultsOfAll(v1::OUTCOME_UNKNOWN, "The session ended before the desktop reported on this.");
  v1::SessionResult& result = *ending.mutable_result();
  CompleteResult(log_.state(), result);
  while (std::optional<v1::Event> answer = LastAnswer(log_.state(), ending)) {
    log_.Add(*std::move(answer));
  }
  v1::Event event;
  *event.mutable_session_ended() = ending;
  log_.Add(std::move(event));
  RETURN_IF_ERROR(log_.Commit());
  LogInfo("a session ended", {{"session", claim().session().name()},
                              {"state", v1::SessionState_Name(ending.state())},
                              {"reason", v1::FailureReason_Name(result.failure_reason())}});
  // If this fails, whichever planner next sees the lease frees it.
  if (desktop_ != nullptr) desktop_->Release(claim().session()).IgnoreError();
  return absl::OkStatus();
}

}  // namespace steadyhand::planner
