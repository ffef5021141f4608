#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include <absl/base/thread_annotations.h>
#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include "services/executor/lease/batch_runner.h"
#include "services/executor/lease/lease.h"
#include "services/executor/lease/workstation.h"

namespace steadyhand::executor {

// Lends one workstation to one session at a time, and runs no batch twice. executor.proto is the
// contract of the calls. Thread-safe.
//
// A thread of its own does everything that touches the workstation. Calls only hand it work and
// wait, so nothing depends on a caller staying.
class Executor {
 public:
  // Asked now and then while a call waits. Once it is true, the call returns CANCELLED.
  using CallerGone = absl::FunctionRef<bool()>;

  // Begins to prepare the first desktop.
  Executor(std::unique_ptr<Workstation> workstation, const LeaseTimers& timers);
  ~Executor();

  absl::StatusOr<wire::AcquireResponse> Acquire(const wire::AcquireRequest& request,
                                                CallerGone caller_gone);
  absl::Status Renew(const wire::Lease& lease);
  absl::StatusOr<wire::BatchReport> Perform(const wire::PerformRequest& request,
                                            CallerGone caller_gone);
  absl::StatusOr<wire::BatchReport> Fence(const wire::Lease& lease, CallerGone caller_gone);
  void Release(const wire::SessionKey& session, absl::string_view token = "");

  // Calls `send` at once and after each change, until the caller goes or the executor has drained.
  // A slow watcher may miss a status, but always gets the latest.
  absl::Status WatchStatus(absl::FunctionRef<void(const wire::ExecutorStatus&)> send,
                           CallerGone caller_gone);

  // Calls `send` with the screen, at once and on each change, while that session holds it.
  absl::Status WatchScreen(const wire::SessionKey& session,
                           absl::FunctionRef<void(const v1::LiveFrame&)> send,
                           CallerGone caller_gone);

  // Lets time pass for the lease, which knows no other clock.
  void Advance(absl::Duration elapsed);
  // Takes no new lease from now on.
  void Drain();
  // Drains, and ends the lease now.
  void Abandon();

  wire::ExecutorStatus status() const;
  bool has_made_a_desktop() const;
  // Whether it is draining and has no lease.
  bool drained() const;

 private:
  // Something that callers ask of the worker. Each waits for a run that began after it asked.
  struct Errand {
    uint64_t asked = 0;
    uint64_t done = 0;
    bool due() const { return done < asked; }
  };
  struct QueuedBatch {
    wire::PerformRequest request;
    std::shared_ptr<Batch> batch;
  };

  // All of these need the mutex.
  absl::StatusOr<Lease*> Admit(const wire::Lease& lease);
  void MarkUsed(Lease& lease);
  void EndLease(absl::string_view cause);
  wire::ExecutorStatus Describe() const;
  bool on_offer() const { return clean_ && !lease_ && !draining_; }
  absl::Status Await(absl::FunctionRef<bool()> condition, CallerGone caller_gone);

  // The worker's, in worker.cc. Each has the mutex, and lets go of it around the workstation.
  void Work(const std::stop_token& stop);
  bool must_release_input() const;
  bool must_prepare() const { return !clean_ && !lease_ && !draining_; }
  void ReleaseInput();
  void RunBatch();
  void CheckDesktop();
  void PrepareDesktop(const std::stop_token& stop);

  const LeaseTimers timers_;

  mutable absl::Mutex mutex_;
  std::optional<Lease> lease_ ABSL_GUARDED_BY(mutex_);
  std::optional<QueuedBatch> queued_ ABSL_GUARDED_BY(mutex_);
  Errand input_release_ ABSL_GUARDED_BY(mutex_);
  Errand desktop_check_ ABSL_GUARDED_BY(mutex_);
  // Whether the desktop is alive and no session has used it.
  bool clean_ ABSL_GUARDED_BY(mutex_) = false;
  bool may_hold_input_ ABSL_GUARDED_BY(mutex_) = false;
  bool has_made_a_desktop_ ABSL_GUARDED_BY(mutex_) = false;
  bool draining_ ABSL_GUARDED_BY(mutex_) = false;
  v1::Size screen_size_ ABSL_GUARDED_BY(mutex_);
  v1::Size viewport_ ABSL_GUARDED_BY(mutex_);
  std::set<v1::Capability> capabilities_ ABSL_GUARDED_BY(mutex_);
  std::string problem_ ABSL_GUARDED_BY(mutex_);
  OpenView open_view_ ABSL_GUARDED_BY(mutex_);
  // The lease's own. Its watchers keep it.
  std::weak_ptr<LiveScreen> live_screen_ ABSL_GUARDED_BY(mutex_);
  // Raised by whatever changes the status.
  uint64_t status_version_ ABSL_GUARDED_BY(mutex_) = 0;

  // The worker's alone.
  std::unique_ptr<Workstation> workstation_;
  std::optional<BatchRunner> runner_;
  absl::Duration retry_pause_;

  std::jthread worker_;
};

}  // namespace steadyhand::executor
