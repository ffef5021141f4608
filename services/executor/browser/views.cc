#include "services/executor/browser/views.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "services/executor/screen/changes.h"
#include "services/lib/base/wait.h"
#include "services/lib/session/actions.h"

namespace steadyhand::executor::browser {
namespace {

constexpr size_t kMaxViews = 16;
constexpr size_t kMaxViewBytes = size_t{128} << 20;
// How far around a point the page must be as it was.
constexpr int kReach = 24;
constexpr int kWidestCaret = 2;
// Long enough to see a clock's seconds move.
constexpr absl::Duration kMotionWatch = absl::Milliseconds(1200);
constexpr absl::Duration kMotionInterval = absl::Milliseconds(130);

image::Rect Grown(image::Rect rect) {
  return {rect.x - kReach, rect.y - kReach, rect.width + 2 * kReach, rect.height + 2 * kReach};
}

std::vector<image::Rect> AreasThatMatter(const v1::Action& action, bool approved,
                                         image::Size size) {
  const image::Rect all = {0, 0, size.width, size.height};
  if (approved) return {all};
  std::vector<image::Rect> areas;
  for (const v1::Target* target : TargetsOf(action)) {
    const int x = target->point().x();
    const int y = target->point().y();
    if (!target->has_point() || x < 0 || y < 0 || x >= size.width || y >= size.height) continue;
    areas.push_back(Intersection(Grown({x, y, 1, 1}), all));
  }
  return areas;
}

// Leaves out a caret's blinking, and the shades of hovering.
std::vector<image::Rect> RealChanges(const Bitmap& before, const Bitmap& now,
                                     const std::vector<image::Rect>& areas) {
  std::vector<image::Rect> real;
  for (const Change& change : FindChanges(before.view(), now.view())) {
    for (const image::Rect& area : areas) {
      const image::Rect shared = Intersection(change.bounds, area);
      if (IsEmpty(shared)) continue;
      const image::Rect sharp = FindSharpChange(before.view(), now.view(), shared);
      if (sharp.width > kWidestCaret) real.push_back(sharp);
    }
  }
  return real;
}

// What keeps moving by itself, such as a spinner or a clock, has not really changed.
bool HasReallyChanged(Page& page, const Bitmap& before, const std::vector<image::Rect>& areas) {
  const absl::StatusOr<Pixels> now = CaptureViewport(page);
  // The action then meets the same trouble, and reports it.
  if (!now.ok()) return false;
  if ((*now)->size != before.size) return true;
  std::vector<image::Rect> changes = RealChanges(before, **now, areas);
  const absl::Time deadline = SteadyNow() + kMotionWatch;
  while (!changes.empty() && SteadyNow() < deadline && page.Pause(kMotionInterval).ok()) {
    const absl::StatusOr<Pixels> later = CaptureViewport(page);
    if (!later.ok() || (*later)->size != before.size) break;
    for (const image::Rect& moving : RealChanges(**now, **later, areas)) {
      std::erase_if(changes, [&](image::Rect change) {
        return Intersection(change, Grown(moving)) == change;
      });
    }
  }
  return !changes.empty();
}

}  // namespace

void Views::Add(View view) {
  const size_t most = std::clamp<size_t>(kMaxViewBytes / view.pixels->bytes.size(), 2, kMaxViews);
  views_.push_back(std::move(view));
  while (views_.size() > most) views_.pop_front();
}

void Views::NoteOtherInput() {
  for (View& view : views_) view.precedes_other_input = true;
}

Pixels Views::LastOf(const Tab& tab) const {
  const auto last = std::find_if(views_.rbegin(), views_.rend(), [&](const View& view) {
    return view.tab == tab.id && view.document == tab.document;
  });
  return last == views_.rend() ? nullptr : last->pixels;
}

std::string Views::Objection(Page& page, const v1::Action& action, const Basis& basis) const {
  const auto named = std::find_if(views_.rbegin(), views_.rend(), [&](const View& view) {
    return view.sha256 == basis.frame_sha256;
  });
  if (named == views_.rend()) {
    return "The action was chosen on a picture that is not among the browser's latest.";
  }
  // What the session's own later input has brought about is no surprise to it.
  const Tab& tab = page.tab();
  const auto seen = std::find_if(views_.rbegin(), named, [&](const View& view) {
    return view.follows_input && view.tab == tab.id;
  });
  if (seen->precedes_other_input && !basis.approved) return "";
  if (seen->tab != tab.id) {
    const bool names_its_tab = !action.browser().tab_id().empty();
    if (basis.approved) return "The approver was shown another tab.";
    return names_its_tab ? "" : "Another tab is active than when the action was chosen.";
  }
  if (seen->document != tab.document)
    return "The tab has gone to another page since the action was chosen.";
  const std::vector<image::Rect> areas =
      AreasThatMatter(action, basis.approved, seen->pixels->size);
  if (areas.empty() || !HasReallyChanged(page, *seen->pixels, areas)) return "";
  return basis.approved ? "The page has changed since the action was put up for approval."
                        : "The page has changed at that place since the action was chosen.";
}

}  // namespace steadyhand::executor::browser
