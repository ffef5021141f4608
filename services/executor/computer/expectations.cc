// The part of `Computer` that waits for a routine's screen.

#include <algorithm>

#include "services/executor/computer/parts.h"
#include "services/executor/computer/results.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/likeness/comparison.h"
#include "services/lib/session/time.h"

namespace steadyhand::executor {
namespace {

constexpr absl::Duration kLongestExpectation = absl::Seconds(300);
// The focus and a title can change without anything being drawn.
constexpr absl::Duration kFrontCheckInterval = absl::Milliseconds(100);
// Leaves the processor to an application that draws without pause.
constexpr absl::Duration kPauseBetweenComparisons = absl::Milliseconds(15);
constexpr absl::Duration kPauseBeforeReading = absl::Seconds(1);

}  // namespace

absl::StatusOr<Performed> Computer::Parts::Expect(const v1::Expect& expect, absl::string_view png,
                                                  const ViewSettings& view,
                                                  const std::stop_token& stop) {
  RETURN_IF_ERROR(CheckImageSize(view.image_size));
  ASSIGN_OR_RETURN(const Bitmap pixels, likeness::DecodeFrame(expect.frame(), png));
  const likeness::Comparison comparison(expect, pixels.view());
  echoes.set_stop(stop);
  const absl::Time deadline =
      SteadyNow() + std::min(FromProto(expect.timeout()), kLongestExpectation);
  likeness::Finding finding;
  std::pair<uint64_t, std::string> judged;
  // Reading takes long, so it is for a screen that has come to rest, or that will not.
  absl::Time reading_due = SteadyNow() + kPauseBeforeReading;
  absl::Time last_change;
  bool read = false;
  while (true) {
    RETURN_IF_ERROR(screen.UpdatePixels());
    ASSIGN_OR_RETURN(const WindowStack stack, desktop->Stack());
    ASSIGN_OR_RETURN(const v1::Front front, ReadFront(stack));
    const absl::Time now = SteadyNow();
    const std::pair seen(screen.version(), front.SerializeAsString());
    if (std::exchange(judged, seen) != seen) {
      finding = comparison.Compare(screen.bitmap().view(), front, nullptr);
      last_change = now;
      read = false;
    }
    if (!finding.doubt.empty() && !read &&
        now >= std::min({last_change + kFrontCheckInterval, reading_due, deadline})) {
      finding = comparison.Compare(screen.bitmap().view(), front, &echoes);
      reading_due = SteadyNow() + kPauseBeforeReading;
      read = true;
    }
    if (finding.doubt.empty() || now >= deadline || !Pause(kPauseBetweenComparisons, stop)) break;
    RETURN_IF_ERROR(screen.AwaitDrawing(kFrontCheckInterval, stop).status());
  }
  Performed performed =
      Ended(finding.doubt.empty() ? v1::OUTCOME_DONE : v1::OUTCOME_REFUSED, finding.doubt);
  // Of the pixels that were judged. Whatever has changed since makes the next input stale.
  AttachScreenshot(performed, view);
  if (finding.doubt.empty()) {
    performed.result.mutable_shift()->set_x(finding.shift.x);
    performed.result.mutable_shift()->set_y(finding.shift.y);
  }
  return performed;
}

}  // namespace steadyhand::executor
