#include "services/executor/staleness/stale_guard.h"

#include <future>

#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::executor {
namespace {

constexpr absl::Duration kWatchTime = absl::Milliseconds(1500);
// Longer than a caret's blink and a clock's tick.
constexpr absl::Duration kBenefitOfDoubt = absl::Milliseconds(1200);
// Leaves the processor to an application that draws without pause.
constexpr absl::Duration kPauseBetweenLooks = absl::Milliseconds(15);

}  // namespace

void StaleGuard::Remember(absl::FunctionRef<std::string()> encode,
                          absl::FunctionRef<void(const WindowStack&)> describe) {
  // Listing the windows is mostly waiting for the display, so it goes on beside the encoding.
  std::future<absl::Status> noted = std::async([&] {
    RETURN_IF_ERROR(Note());
    describe(timeline_.last_look().windows);
    return absl::OkStatus();
  });
  const std::string sha256 = encode();
  if (noted.get().ok()) timeline_.Keep(sha256);
  if (cause_ == Cause::kAction) cause_ = Cause::kUnknown;
  changes_.clear();
  watch_ends_ = SteadyNow() + kWatchTime;
}

absl::Status StaleGuard::Mark(absl::string_view name) {
  RETURN_IF_ERROR(Note());
  timeline_.Keep(name);
  if (cause_ == Cause::kAction) cause_ = Cause::kUnknown;
  return absl::OkStatus();
}

void StaleGuard::BeginAction() {
  // Only a lost display fails this, which the action or the next one reports.
  if (!std::exchange(just_passed_, false) && timeline_.has_frames())
    Look(absl::ZeroDuration(), {}).IgnoreError();
  cause_ = Cause::kAction;
  cause_ends_ = absl::InfiniteFuture();
}

void StaleGuard::EndAction(bool only_moved_pointer) {
  if (only_moved_pointer) cause_ = Cause::kHover;
  watch_ends_ = cause_ends_ = SteadyNow() + kWatchTime;
}

bool StaleGuard::Watch() {
  just_passed_ = false;
  return timeline_.has_frames() && timeline_.last_look().time < watch_ends_ &&
         Look(absl::ZeroDuration(), {}).ok();
}

absl::StatusOr<std::string> StaleGuard::FindDifference(absl::string_view sha256, const Aim& aim,
                                                       const std::stop_token& stop) {
  RETURN_IF_ERROR(Look(absl::ZeroDuration(), stop));
  const Timeline::Frame* frame = timeline_.Find(sha256);
  if (frame == nullptr) return "that screenshot is not among this desktop's recent ones";
  const absl::Time start = timeline_.last_look().time;
  while (true) {
    const absl::string_view windows = WindowDifference(timeline_, *frame, aim);
    if (!windows.empty()) return std::string(windows);
    just_passed_ = !PixelsDiffer(timeline_, *frame, screen_.bitmap().view(), aim, start);
    if (just_passed_) return "";
    const absl::Time deadline = start + kBenefitOfDoubt;
    if (timeline_.last_look().time >= deadline || !Pause(kPauseBetweenLooks, stop)) {
      if (aim.named_in_scene)
        return "the target's surroundings or much of the screen look different";
      return aim.approved || aim.points.empty() ? "the window shows something else"
                                                : "the surroundings of the target look different";
    }
    RETURN_IF_ERROR(Look(deadline - SteadyNow(), stop));
  }
}

absl::Status StaleGuard::Look(absl::Duration timeout, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(std::vector<Change> changes, screen_.AwaitDrawing(timeout, stop));
  if (!changes.empty()) changes_ = std::move(changes);
  return Note();
}

absl::Status StaleGuard::Note() {
  just_passed_ = false;
  ASSIGN_OR_RETURN(const WindowStack windows, desktop_.Stack());
  if (timeline_.last_look().time >= cause_ends_) cause_ = Cause::kUnknown;
  const uint64_t seen = std::exchange(seen_version_, screen_.version());
  timeline_.See(seen == seen_version_ ? std::nullopt : std::optional(screen_.bitmap().view()),
                windows, cause_, SteadyNow(), screen_.RowsChangedSince(seen));
  return absl::OkStatus();
}

}  // namespace steadyhand::executor
