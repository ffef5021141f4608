#include "services/executor/screen/activity.h"

#include <algorithm>

namespace steadyhand::executor {
namespace {

constexpr int kCaretWidth = 3;
constexpr int kSpotSide = 64;
constexpr size_t kMaxSpots = 64;
constexpr absl::Duration kAmbientAge = absl::Milliseconds(500);
constexpr int kAmbientChanges = 4;
constexpr int kRingWidth = 3;
// Leaves out a ring's rounded corners too.
constexpr int kRingHeight = 6;
// Anything lower or narrower may be a line of text.
constexpr int kSmallestRing = 18;
constexpr int kTallestControl = 100;

bool IsCaret(image::Rect bounds) { return bounds.width <= kCaretWidth; }

bool FitsSpot(image::Rect bounds) {
  return bounds.width <= kSpotSide && bounds.height <= kSpotSide;
}

image::Rect InsideRing(image::Rect bounds) {
  if (bounds.width < kSmallestRing || bounds.height < kSmallestRing) return bounds;
  return Grown(bounds, -kRingWidth, -kRingHeight);
}

}  // namespace

Activity::Activity(const std::vector<Change>& earlier) {
  for (const Change& change : earlier) {
    if (!IsCaret(change.bounds)) SpotFor(change.bounds, absl::InfinitePast());
  }
}

void Activity::Record(const std::vector<Change>& changes, absl::Time now) {
  for (const Change& change : changes) {
    if (IsCaret(change.bounds)) continue;
    Spot* spot = SpotFor(change.bounds, now);
    if (spot == nullptr) {
      last_large_change_ = now;
      changed_pixels_ += change.pixels;
    } else if (spot->changes == 0 || spot->last_change != now) {
      spot->last_change = now;
      ++spot->changes;
    }
  }
}

Activity::Spot* Activity::SpotFor(image::Rect bounds, absl::Time now) {
  for (Spot& spot : spots_) {
    if (!FitsSpot(Union(spot.bounds, bounds))) continue;
    spot.bounds = Union(spot.bounds, bounds);
    return &spot;
  }
  if (!FitsSpot(bounds) || spots_.size() == kMaxSpots) return nullptr;
  return &spots_.emplace_back(Spot{.bounds = bounds, .first_change = now, .last_change = now});
}

bool Activity::Spot::IsAmbient() const {
  return changes >= kAmbientChanges && last_change - first_change >= kAmbientAge;
}

std::optional<absl::Time> Activity::last_change() const {
  std::optional<absl::Time> last = last_large_change_;
  for (const Spot& spot : spots_) {
    if (spot.changes == 0 || (spot.IsAmbient() && spot.PredatesAction())) continue;
    // That a spinner appeared is a change, though its turning is not.
    const absl::Time time = spot.IsAmbient() ? spot.first_change : spot.last_change;
    last = std::max(last.value_or(time), time);
  }
  return last;
}

std::vector<image::Rect> Activity::AmbientSpots() const {
  std::vector<image::Rect> ambient;
  for (const Spot& spot : spots_) {
    if (spot.IsAmbient()) ambient.push_back(spot.bounds);
  }
  return ambient;
}

bool Activity::ShowsEffect(image::BitmapView before, image::BitmapView after, Point pointer) const {
  if (before.size != after.size) return true;
  const std::vector<image::Rect> ambient = AmbientSpots();
  return std::ranges::any_of(FindChanges(before, after), [&](const Change& change) {
    const image::Rect bounds = change.bounds;
    const auto covers = [&](image::Rect spot) { return Union(spot, bounds) == spot; };
    if (IsCaret(bounds) || std::ranges::any_of(ambient, covers)) return false;
    const int64_t area = int64_t{bounds.width} * bounds.height;
    if (bounds.height > kTallestControl && change.pixels > area / 2) return true;
    const image::Rect content = FindSharpChange(before, after, InsideRing(bounds));
    if (!IsCaret(content)) return true;
    // A ring with a caret, under the pointer: the click has put the focus in a text field.
    return !IsEmpty(content) && Meet(bounds, {pointer.x, pointer.y, 1, 1});
  });
}

}  // namespace steadyhand::executor
