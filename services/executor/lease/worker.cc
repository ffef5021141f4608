// The part of `Executor` that runs on its own thread.

#include <malloc.h>

#include <algorithm>
#include <utility>

#include "services/executor/lease/executor.h"
#include "services/lib/base/log.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"

namespace steadyhand::executor {
namespace {

constexpr absl::Duration kIdleCheckInterval = absl::Milliseconds(500);
// An odd number, so that no common animation looks the same each time.
constexpr absl::Duration kWatchInterval = absl::Milliseconds(73);
constexpr absl::Duration kShortestRetryPause = absl::Milliseconds(100);
constexpr absl::Duration kLongestRetryPause = absl::Seconds(3);

// Lets go of a mutex for a scope.
class Unlocked {
 public:
  explicit Unlocked(absl::Mutex& mutex) : mutex_(mutex) { mutex_.Unlock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { mutex_.Lock(); }

 private:
  absl::Mutex& mutex_;
};

}  // namespace

void Executor::Work(const std::stop_token& stop) {
  const absl::MutexLock lock(&mutex_);
  const auto has_work = [&] {
    return must_release_input() || queued_ || desktop_check_.due() || must_prepare() ||
           stop.stop_requested();
  };
  bool watching = false;
  while (!stop.stop_requested()) {
    const bool idle = !mutex_.AwaitWithTimeout(absl::Condition(&has_work),
                                               watching ? kWatchInterval : kIdleCheckInterval);
    // In this order, all that a lease asked for is done before its desktop is replaced.
    if (must_release_input()) {
      ReleaseInput();
    } else if (queued_) {
      RunBatch();
      watching = true;
    } else if (desktop_check_.due() || (idle && clean_)) {
      CheckDesktop();
    } else if (must_prepare()) {
      watching = false;
      PrepareDesktop(stop);
    } else if (watching) {
      const Unlocked unlocked(mutex_);
      watching = workstation_->WatchScreen();
    }
  }
}

bool Executor::must_release_input() const {
  return input_release_.due() || (may_hold_input_ && (!lease_ || lease_->lapsed()));
}

void Executor::ReleaseInput() {
  const uint64_t ticket = input_release_.asked;
  if (std::exchange(may_hold_input_, false)) {
    const Unlocked unlocked(mutex_);
    runner_.value().ReleaseHeldInput();
  }
  input_release_.done = ticket;
}

void Executor::RunBatch() {
  const QueuedBatch job = std::exchange(queued_, std::nullopt).value();
  const std::string session = lease_ ? lease_->session().name() : "";
  wire::BatchReport report;
  {
    const Unlocked unlocked(mutex_);
    report = runner_.value().Run(job.request, job.batch->stop.get_token());
  }
  if (!report.desktop_lost().empty()) {
    LogError("lost the desktop of a session",
             {{"session", session}, {"error", report.desktop_lost()}});
  } else if (!lease_) {
    report.set_desktop_lost("the lease ended while the batch ran");
  }
  may_hold_input_ = true;
  job.batch->report = std::move(report);
}

void Executor::CheckDesktop() {
  const uint64_t ticket = desktop_check_.asked;
  absl::Status alive;
  {
    const Unlocked unlocked(mutex_);
    alive = workstation_->CheckAlive();
  }
  if (alive.ok()) {
    screen_size_ = workstation_->screen_size();
  } else {
    LogWarning("lost an unused desktop", {{"error", alive.message()}});
    if (lease_ && !lease_->used()) EndLease("its desktop is gone");
    clean_ = false;
    ++status_version_;
  }
  desktop_check_.done = ticket;
}

void Executor::PrepareDesktop(const std::stop_token& stop) {
  absl::Status prepared;
  {
    const Unlocked unlocked(mutex_);
    if (!Pause(retry_pause_, stop)) return;
    prepared = workstation_->Prepare(stop);
    // The last session's pictures are free now, but the allocator would keep their pages.
    malloc_trim(0);
  }
  if (prepared.ok()) {
    runner_.emplace(*workstation_);
    open_view_ = workstation_->view_opener();
    screen_size_ = workstation_->screen_size();
    viewport_ = workstation_->viewport();
    capabilities_ = workstation_->capabilities();
    clean_ = has_made_a_desktop_ = true;
    problem_.clear();
    retry_pause_ = absl::ZeroDuration();
    ++status_version_;
    return;
  }
  retry_pause_ = std::clamp(2 * retry_pause_, kShortestRetryPause, kLongestRetryPause);
  std::string problem = ToValidUtf8(prepared.message());
  if (problem == problem_ || stop.stop_requested()) return;
  LogError("cannot make a desktop, and will keep trying", {{"error", problem}});
  problem_ = std::move(problem);
  ++status_version_;
}

}  // namespace steadyhand::executor
