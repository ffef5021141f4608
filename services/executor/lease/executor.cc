#include "services/executor/lease/executor.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "services/lib/base/log.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/rpc/limits.h"

namespace steadyhand::executor {

Executor::Executor(std::unique_ptr<Workstation> workstation, const LeaseTimers& timers)
    : timers_(timers),
      workstation_(std::move(workstation)),
      worker_([this](const std::stop_token& stop) { Work(stop); }) {}

Executor::~Executor() {
  Abandon();
  // Under the mutex, so that the worker looks at its condition again.
  const absl::MutexLock lock(&mutex_);
  worker_.request_stop();
}

absl::StatusOr<wire::AcquireResponse> Executor::Acquire(const wire::AcquireRequest& request,
                                                        CallerGone caller_gone) {
  if (request.session().name().empty()) return absl::InvalidArgumentError("session.name is empty");
  const absl::MutexLock lock(&mutex_);
  if (on_offer()) {
    const uint64_t ticket = ++desktop_check_.asked;
    RETURN_IF_ERROR(Await([&] { return desktop_check_.done >= ticket; }, caller_gone));
  }
  if (on_offer()) {
    lease_.emplace(request, timers_);
    ++status_version_;
    LogInfo("lease began", {{"session", request.session().name()}});
  } else if (lease_ && lease_->BelongsTo(request.session()) && (lease_->used() || !draining_)) {
    RETURN_IF_ERROR(lease_->Reissue(request.epoch()));
  } else {
    return WithReason(absl::ResourceExhaustedError(absl::StrCat(
                          "no desktop is on offer: ", v1::ExecutorState_Name(Describe().state()))),
                      reasons::kExecutorBusy);
  }
  wire::AcquireResponse response;
  response.set_token(lease_->token());
  *response.mutable_screen_size() = screen_size_;
  *response.mutable_viewport() = viewport_;
  response.mutable_capabilities()->Add(capabilities_.begin(), capabilities_.end());
  return response;
}

absl::Status Executor::Renew(const wire::Lease& lease) {
  const absl::MutexLock lock(&mutex_);
  ASSIGN_OR_RETURN(Lease* const held, Admit(lease));
  MarkUsed(*held);
  return absl::OkStatus();
}

absl::StatusOr<wire::BatchReport> Executor::Perform(const wire::PerformRequest& request,
                                                    CallerGone caller_gone) {
  const absl::MutexLock lock(&mutex_);
  ASSIGN_OR_RETURN(Lease* const held, Admit(request.lease()));
  MarkUsed(*held);
  ASSIGN_OR_RETURN(const bool is_new, held->Accept(request));
  const std::shared_ptr<Batch> batch = held->last_batch();
  if (is_new) queued_ = QueuedBatch{request, batch};
  RETURN_IF_ERROR(Await([&] { return batch->report.has_value(); }, caller_gone));
  return batch->report.value();
}

absl::StatusOr<wire::BatchReport> Executor::Fence(const wire::Lease& lease,
                                                  CallerGone caller_gone) {
  const absl::MutexLock lock(&mutex_);
  ASSIGN_OR_RETURN(Lease* const held, Admit(lease));
  held->Fence();
  const std::shared_ptr<Batch> batch = held->last_batch();
  const uint64_t ticket = ++input_release_.asked;
  RETURN_IF_ERROR(Await([&] { return input_release_.done >= ticket && (!batch || batch->report); },
                        caller_gone));
  return batch ? batch->report.value() : wire::BatchReport();
}

void Executor::Release(const wire::SessionKey& session, absl::string_view token) {
  const absl::MutexLock lock(&mutex_);
  if (!lease_ || !lease_->BelongsTo(session)) return;
  if (token.empty() || token == lease_->token()) EndLease("it was released");
}

absl::Status Executor::WatchStatus(absl::FunctionRef<void(const wire::ExecutorStatus&)> send,
                                   CallerGone caller_gone) {
  std::optional<uint64_t> sent_version;
  while (true) {
    wire::ExecutorStatus status;
    {
      const absl::MutexLock lock(&mutex_);
      RETURN_IF_ERROR(Await([&] { return sent_version != status_version_; }, caller_gone));
      sent_version = status_version_;
      status = Describe();
    }
    send(status);
    if (status.state() == v1::EXECUTOR_STATE_DRAINING && !status.has_session()) {
      return absl::UnavailableError("the executor is exiting");
    }
  }
}

absl::Status Executor::WatchScreen(const wire::SessionKey& session,
                                   absl::FunctionRef<void(const v1::LiveFrame&)> send,
                                   CallerGone caller_gone) {
  absl::Status not_held =
      WithReason(absl::FailedPreconditionError("that session does not hold this desktop"),
                 reasons::kDesktopLost);
  std::shared_ptr<LiveScreen> screen;
  {
    const absl::MutexLock lock(&mutex_);
    if (!lease_ || !lease_->BelongsTo(session)) return not_held;
    screen = live_screen_.lock();
    if (screen == nullptr) live_screen_ = screen = std::make_shared<LiveScreen>(open_view_);
  }
  Latest<v1::LiveFrame>::Value seen;
  while (!caller_gone()) {
    ASSIGN_OR_RETURN(const auto frame, screen->frames().Await(seen, rpc::kCallerCheckInterval));
    {
      // After the capture, so that no frame can be of the next session's screen.
      const absl::MutexLock lock(&mutex_);
      if (live_screen_.owner_before(screen) || screen.owner_before(live_screen_)) return not_held;
    }
    if (frame == nullptr) continue;
    seen = frame;
    send(*seen);
  }
  return absl::CancelledError("the caller has gone");
}

void Executor::Advance(absl::Duration elapsed) {
  const absl::MutexLock lock(&mutex_);
  if (!lease_) return;
  lease_->Age(elapsed);
  if (const absl::string_view cause = lease_->ExpiryCause(); !cause.empty()) EndLease(cause);
}

void Executor::Drain() {
  const absl::MutexLock lock(&mutex_);
  if (!std::exchange(draining_, true)) ++status_version_;
}

void Executor::Abandon() {
  Drain();
  const absl::MutexLock lock(&mutex_);
  EndLease("the executor was stopped");
}

wire::ExecutorStatus Executor::status() const {
  const absl::MutexLock lock(&mutex_);
  return Describe();
}

bool Executor::has_made_a_desktop() const {
  const absl::MutexLock lock(&mutex_);
  return has_made_a_desktop_;
}

bool Executor::drained() const {
  const absl::MutexLock lock(&mutex_);
  return draining_ && !lease_;
}

absl::StatusOr<Lease*> Executor::Admit(const wire::Lease& lease) {
  if (!lease_ || lease_->token() != lease.token()) {
    return WithReason(absl::FailedPreconditionError(
                          "this executor has no such lease: it ended, or the executor restarted"),
                      reasons::kDesktopLost);
  }
  RETURN_IF_ERROR(lease_->Admit(lease.epoch()));
  return &*lease_;
}

void Executor::MarkUsed(Lease& lease) {
  lease.MarkUsed();
  clean_ = false;
}

void Executor::EndLease(absl::string_view cause) {
  if (!lease_) return;
  LogInfo("lease ended", {{"session", lease_->session().name()}, {"cause", cause}});
  lease_->Fence();
  lease_.reset();
  live_screen_.reset();
  ++status_version_;
}

wire::ExecutorStatus Executor::Describe() const {
  wire::ExecutorStatus status;
  if (draining_) {
    status.set_state(v1::EXECUTOR_STATE_DRAINING);
  } else if (lease_) {
    status.set_state(v1::EXECUTOR_STATE_LEASED);
  } else {
    status.set_state(clean_ ? v1::EXECUTOR_STATE_IDLE : v1::EXECUTOR_STATE_PREPARING);
  }
  if (lease_) *status.mutable_session() = lease_->session();
  *status.mutable_screen_size() = screen_size_;
  status.mutable_capabilities()->Add(capabilities_.begin(), capabilities_.end());
  status.set_problem(problem_);
  return status;
}

absl::Status Executor::Await(absl::FunctionRef<bool()> condition, CallerGone caller_gone) {
  const auto holds = [&] { return condition(); };
  while (!mutex_.AwaitWithTimeout(absl::Condition(&holds), rpc::kCallerCheckInterval)) {
    mutex_.Unlock();
    const bool gone = caller_gone();
    mutex_.Lock();
    if (gone) return absl::CancelledError("the caller has gone");
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::executor
