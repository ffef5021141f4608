#include "services/planner/dispatch/runner.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/lib/base/log.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/secrets/scrubber.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"

namespace steadyhand::planner {

Runner::Runner(const Surroundings& surroundings, wire::ClaimedSession claimed)
    : surroundings_(surroundings),
      claimed_(std::move(claimed)),
      log_(surroundings.journal, claimed_.claim(), quit_.get_token()),
      vault_(surroundings.settings.config.secrets(), claimed_.claim().session()),
      inspector_([this](const v1::BlobRef& ref) { return log_.ReadBlob(ref); }),
      chat_(surroundings.providers.NewChat()) {}

void Runner::Run() {
  const std::string& name = claim().session().name();
  LogInfo("claimed a session", {{"session", name}, {"epoch", absl::StrCat(claim().epoch())}});
  absl::Status status = Drive();
  const std::string reason = ReasonOf(status);
  // A mismatch means that the database went back in time. The next claim starts from what it has.
  if (!status.ok() && !absl::IsCancelled(status) && reason != reasons::kStaleEpoch &&
      reason != reasons::kLogMismatch) {
    status = EndAfterFault(status);
    // Its claim lapses, which keeps a lasting fault from becoming a busy loop.
    if (!absl::IsCancelled(status)) return;
  }
  if (status.ok()) return;
  LogInfo("gave up a session", {{"session", name}, {"cause", status.message()}});
  // What a model call has cost is known only here.
  if (absl::IsCancelled(status)) log_.CommitInPassing();
  wire::YieldClaimRequest request;
  *request.mutable_claim() = claim();
  request.set_requeue(true);
  // If this fails, the claim lapses.
  surroundings_.journal.YieldClaim(request).IgnoreError();
}

absl::Status Runner::Drive() {
  RETURN_IF_ERROR(Load());
  const v1::SessionSpec& spec = log_.state().session.spec();
  absl::StatusOr<Vault::Contents> withdrawn =
      vault_.Withdraw(spec.secrets(), spec.browser(), claimed_.sealed_secrets());
  if (!withdrawn.ok() && !HasEnded(log_.state().session)) {
    const absl::string_view cause = withdrawn.status().message();
    return Take(steps::Finish{Failed(v1::FAILURE_REASON_SECRET_UNAVAILABLE, cause)}, {});
  }
  if (withdrawn.ok()) {
    secrets_ = std::move(withdrawn->secrets);
    browser_ = std::move(withdrawn->browser);
    hidden_ = secrets::WithBrowserValues(secrets_, browser_);
  }
  while (!HasEnded(log_.state().session)) {
    ASSIGN_OR_RETURN(const std::stop_token stop, BeginStep());
    const absl::Status known = FollowModel();
    const Step next = Next(log_.state(), model_, absl::Now());
    // While a configuration rolls out, another planner knows the model. This claim lapses.
    if (!known.ok() && !std::holds_alternative<steps::Finish>(next)) {
      LogWarning("left a session to other planners",
                 {{"session", claim().session().name()}, {"error", known.message()}});
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(std::visit([&](const auto& step) { return Take(step, stop); }, next));
  }
  return absl::OkStatus();
}

absl::Status Runner::EndAfterFault(const absl::Status& fault) {
  LogError("cannot run a session",
           {{"session", claim().session().name()}, {"error", fault.ToString()}});
  RETURN_IF_ERROR(Load());
  if (HasEnded(log_.state().session)) return absl::OkStatus();
  return Take(steps::Finish{Failed(v1::FAILURE_REASON_INTERNAL, fault.message())}, {});
}

absl::Status Runner::Load() {
  RETURN_IF_ERROR(log_.Load());
  if (const auto& tenure = log_.state().tenure;
      tenure && !tenure->desktop.executor().empty() && desktop_ == nullptr) {
    SetDesktop(surroundings_.pools.LinkTo(tenure->desktop.executor()), claimed_.lease_token());
  }
  return absl::OkStatus();
}

absl::StatusOr<std::stop_token> Runner::BeginStep() {
  std::unique_lock lock(mutex_);
  if (quit_.stop_requested()) return absl::CancelledError("the claim is handed over");
  if (step_.stop_requested()) step_ = {};
  std::stop_token stop = step_.get_token();
  const bool unread = std::exchange(inbox_unread_, false);
  lock.unlock();
  if (unread || log_.HasMessageDue()) RETURN_IF_ERROR(ConsumeInbox());
  return stop;
}

absl::Status Runner::ConsumeInbox() {
  if (log_.state().turns.people.empty()) typed_text_.Forget();
  return log_.ConsumeInbox([this](v1::Event& event) {
    if (!HidesValues(log_.state().session.spec()) && !HasTypedText(event.turn_requested().input()))
      return;
    const bool opened = vault_.OpenWords(event);
    if (event.has_turn_requested()) {
      if (!opened) event.mutable_turn_requested()->clear_kind();
      typed_text_.Mask(*event.mutable_turn_requested());
    }
    secrets::Scrubber(hidden_).ScrubAll(event);
  });
}

void Runner::Quit() {
  quit_.request_stop();
  Interrupt();
}

void Runner::Interrupt() {
  const std::lock_guard lock(mutex_);
  inbox_unread_ = true;
  step_.request_stop();
}

void Runner::RenewLease() {
  const std::lock_guard lock(mutex_);
  if (desktop_ != nullptr) desktop_->RenewInBackground();
}

void Runner::SetDesktop(std::shared_ptr<ExecutorLink> link, const std::string& token) {
  wire::Lease lease;
  lease.set_token(token);
  lease.set_epoch(claim().epoch());
  const std::lock_guard lock(mutex_);
  desktop_ = std::make_unique<LeasedDesktop>(
      std::move(link), lease,
      FromProto(surroundings_.settings.config.timers().executor_patience()));
  // At once, so that the executor refuses the claim before this one.
  desktop_->RenewInBackground();
}

absl::Duration Runner::TimeLeft() const { return DeadlineOf(log_.state()) - absl::Now(); }

absl::Status Runner::Take(const steps::Record& step, const std::stop_token& /*stop*/) {
  log_.Add(step.event);
  return absl::OkStatus();
}

}  // namespace steadyhand::planner
