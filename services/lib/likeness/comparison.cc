#include "services/lib/likeness/comparison.h"

#include <algorithm>
#include <cstring>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/lib/base/status.h"
#include "services/lib/image/scaler.h"
#include "services/lib/observation/decoding.h"

namespace steadyhand::likeness {
namespace {

// A control's shade under the pointer.
constexpr int kMostHoverContrast = 64;
constexpr image::Size kLargestControl = {600, 80};
// What must have moved along with a target, for it to be the same one: its label, to the left or
// above, and its neighbours.
constexpr Rect kSurroundings = {-360, -40, 520, 80};
constexpr Rect kTarget = {-60, -20, 120, 40};
constexpr int kWindowRim = 8;
constexpr int kAroundLine = 10;
constexpr size_t kMostLinesReadAgain = 4;
// A screen that is scaled by two thirds looks the same only at every third pixel.
constexpr int kPhases = 3;

Rect BoundsOf(const v1::Front& front) { return ToRect(front.window().bounds()); }

std::string DoubtAboutWindow(const v1::Front& expected, const v1::Front& found) {
  const auto name = [](const v1::Front& front) {
    return front.has_window()
               ? absl::StrCat("the window ", observation::QuoteWhole(front.window().title()),
                              " of class ", observation::QuoteWhole(front.window().window_class()))
               : "no window";
  };
  if (expected.has_window() != found.has_window() ||
      expected.window().title() != found.window().title() ||
      expected.window().window_class() != found.window().window_class()) {
    return absl::StrCat(name(found), " is in front, and it should be ", name(expected));
  }
  const Rect then = BoundsOf(expected);
  const Rect now = BoundsOf(found);
  if (then.width != now.width || then.height != now.height) {
    return absl::StrFormat("the window has %dx%d pixels, and it should have %dx%d", now.width,
                           now.height, then.width, then.height);
  }
  if (expected.overlays_size() == found.overlays_size()) return "";
  return absl::StrCat(found.overlays_size(), " menus or windows lie over the one in front, and ",
                      expected.overlays_size(), " should");
}

// A pixel of the colour that most of the area has.
Offset CommonestIn(BitmapView pixels, Rect area) {
  constexpr int kSpacing = 7;
  Offset candidate = {area.x, area.y};
  int lead = 0;
  for (int y = area.y; y < area.y + area.height; y += kSpacing) {
    for (int x = area.x; x < area.x + area.width; x += kSpacing) {
      if (lead == 0) candidate = {x, y};
      lead += Contrast(pixels, {x, y}, pixels, candidate) == 0 ? 1 : -1;
    }
  }
  return candidate;
}

}  // namespace

std::vector<Rect> AreasOf(const v1::Front& front, const FrameScale& scale) {
  if (!front.has_window()) return {Whole(scale.size)};
  const auto area = [&](const v1::Region& region) {
    const Rect shown = Intersection(scale.ToFrame(ToRect(region)), Whole(scale.size));
    return Grown(shown, -scale.blur(), -scale.blur());
  };
  std::vector<Rect> areas = {area(front.window().bounds())};
  for (const v1::Region& overlay : front.overlays()) areas.push_back(area(overlay));
  return areas;
}

absl::StatusOr<image::Bitmap> DecodeFrame(const v1::Frame& frame, absl::string_view png) {
  const FrameScale scale(frame);
  RETURN_IF_ERROR(observation::CheckScreenshotSize(scale.native.width, scale.native.height));
  ASSIGN_OR_RETURN(image::Bitmap pixels, observation::DecodePng(png));
  if (pixels.size != scale.size)
    return absl::InvalidArgumentError("a frame has another size than it says");
  return pixels;
}

Comparison::Comparison(const v1::Expect& expect, BitmapView pixels)
    : expect_(expect),
      pixels_(pixels),
      scale_(expect.frame()),
      areas_(AreasOf(expect.front(), scale_)) {
  for (const v1::Region& region : expect.ignored()) {
    ignored_.push_back(Grown(scale_.ToFrame(ToRect(region)), scale_.blur(), scale_.blur()));
  }
}

Finding Comparison::Compare(BitmapView screen, const v1::Front& front, EchoFinder* echoes) const {
  if (std::string doubt = DoubtAboutWindow(expect_.front(), front); !doubt.empty()) {
    return {std::move(doubt)};
  }
  const Rect then = BoundsOf(expect_.front());
  const Offset shift = {BoundsOf(front).x - then.x, BoundsOf(front).y - then.y};
  const image::Bitmap aligned = Aligned(screen, shift);
  Differences differences = DifferencesFrom(aligned.view());
  ForgiveHover(ToOffset(front.pointer()) - shift, differences);
  if (!Suffices(differences)) {
    const std::optional<Offset> content = FindMovedContent(screen, shift);
    if (content && *content != Offset()) {
      const image::Bitmap along = Aligned(screen, shift + *content);
      if (IsExplainedBy(*content, along.view(), aligned.view(), differences, echoes)) {
        return CheckIgnoredAreas(along.view(), {.shift = shift + *content});
      }
    }
    ForgiveEchoes(aligned.view(), echoes, differences);
  }
  if (!Suffices(differences)) return {Describe(differences.Patches().front().box)};
  return CheckIgnoredAreas(aligned.view(), CompareOutsideTargets(screen, shift));
}

image::Bitmap Comparison::Aligned(BitmapView screen, Offset shift) const {
  constexpr size_t kBytes = BitmapView::kPixelBytes;
  const image::Size native = scale_.native;
  image::Bitmap moved{native, std::vector<uint8_t>(kBytes * native.width * native.height)};
  const Rect shown = Intersection(Moved(Whole(native), shift), Whole(screen.size));
  for (int y = shown.y; y < shown.y + shown.height; ++y) {
    const size_t at = static_cast<size_t>(y - shift.y) * native.width + (shown.x - shift.x);
    std::memcpy(&moved.bytes[kBytes * at], screen.Row(y) + kBytes * shown.x, kBytes * shown.width);
  }
  if (native == scale_.size) return moved;
  image::Scaler scaler(native, scale_.size);
  image::Bitmap scaled{scale_.size, {}};
  for (int y = 0; y < scale_.size.height; ++y) {
    const uint8_t* row = scaler.Row(moved.view(), y);
    scaled.bytes.insert(scaled.bytes.end(), row, row + kBytes * scale_.size.width);
  }
  return scaled;
}

Differences Comparison::DifferencesFrom(BitmapView aligned) const {
  Differences differences = Differences::Between(pixels_, aligned, areas_);
  for (const Rect area : ignored_) differences.Forgive(area);
  return differences;
}

// Until a routine has moved the pointer, it rests on something else than it did.
void Comparison::ForgiveHover(Offset pointer, Differences& differences) const {
  const Offset then = ToOffset(expect_.front().pointer());
  if (pointer == then) return;
  for (const Patch& patch : differences.Patches()) {
    const bool hovered =
        Holds(patch.box, scale_.ToFrame(then)) || Holds(patch.box, scale_.ToFrame(pointer));
    const bool small =
        patch.box.width <= kLargestControl.width && patch.box.height <= kLargestControl.height;
    if (hovered && small && patch.contrast <= kMostHoverContrast) differences.Forgive(patch.box);
  }
}

// All rows are read at once, and then each that is left by itself, which Tesseract may read better.
void Comparison::ForgiveEchoes(BitmapView aligned, EchoFinder* echoes,
                               Differences& differences) const {
  const auto read = [&](Rect rows) {
    const Rect band = Intersection(Grown(rows, scale_.size.width, kAroundLine), areas_.front());
    if (echoes == nullptr || IsEmpty(band)) return;
    for (const Rect echo : echoes->Find(pixels_, aligned, band, expect_)) differences.Forgive(echo);
  };
  std::vector<Patch> patches = differences.Patches();
  if (patches.empty()) return;
  Rect rows;
  for (const Patch& patch : patches) rows = Union(rows, patch.box);
  read(rows);
  patches = differences.Patches();
  if (patches.size() > kMostLinesReadAgain) return;
  for (const Patch& patch : patches) read(patch.box);
}

bool Comparison::Suffices(const Differences& differences) const {
  int64_t pixels = 0;
  for (const Patch& patch : differences.Patches()) pixels += patch.pixels;
  return pixels <= std::max<int64_t>(expect_.tolerated_pixels(), 0);
}

std::optional<Offset> Comparison::Anchor() const {
  // The two ends of a drag need not have moved alike.
  if (expect_.targets_size() > 1 || (expect_.targets().empty() && !expect_.has_anchor())) {
    return std::nullopt;
  }
  return ToOffset(expect_.targets().empty() ? expect_.anchor() : expect_.targets(0));
}

Rect Comparison::PartAround(Offset anchor, Rect reach) const {
  return Intersection(scale_.ToFrame(Moved(reach, anchor)),
                      Grown(areas_.front(), -kWindowRim, -kWindowRim));
}

std::optional<Offset> Comparison::FindMovedContent(BitmapView screen, Offset shift) const {
  const std::optional<Offset> anchor = Anchor();
  if (!anchor) return std::nullopt;
  const Rect window = areas_.front();
  const int phases = scale_.blur() == 0 ? 1 : kPhases;
  // The smaller part serves where the larger holds a value.
  for (const Rect reach : {kSurroundings, kTarget}) {
    const Rect part = PartAround(*anchor, reach);
    if (!Holds(part, scale_.ToFrame(*anchor)) ||
        FindCopies(pixels_, part, ignored_, pixels_, window).size() != 1) {
      continue;
    }
    for (int i = 0; i < phases * phases; ++i) {
      const Offset phase = {i / phases, i % phases};
      const std::vector<Offset> copies =
          FindCopies(pixels_, part, ignored_, Aligned(screen, shift + phase).view(), window);
      if (copies.size() == 1) return phase + scale_.ToNative(copies.front());
      if (!copies.empty()) return std::nullopt;
    }
  }
  return std::nullopt;
}

// Each pixel of the old screen must have stayed or moved along, and each of the new one must come
// from one that did. Only background may come and go, as a margin grows or shrinks.
bool Comparison::IsExplainedBy(Offset content, BitmapView along, BitmapView aligned,
                               Differences differences, EchoFinder* echoes) const {
  Differences unmoved = DifferencesFrom(along);
  ForgiveEchoes(along, echoes, unmoved);
  if (unmoved.HasAnyIn(PartAround(Anchor().value_or(Offset()), kSurroundings))) return false;
  const Offset by = scale_.ToFrame(content);
  const Offset background = CommonestIn(pixels_, areas_.front());
  const auto moved_along = [&](Offset at) { return AnyHolds(areas_, at) && !unmoved.Has(at); };
  for (const Patch& patch : differences.Patches()) {
    for (int y = patch.box.y; y < patch.box.y + patch.box.height; ++y) {
      for (int x = patch.box.x; x < patch.box.x + patch.box.width; ++x) {
        const Offset at = {x, y};
        const bool old_is_kept = moved_along(at) || Contrast(pixels_, at, pixels_, background) == 0;
        const bool new_is_known =
            moved_along(at - by) || Contrast(aligned, at, pixels_, background) == 0;
        if (old_is_kept && new_is_known) differences.Forgive(at);
      }
    }
  }
  return Suffices(differences);
}

// What they hold may differ, but a field that the application has emptied has lost its value.
Finding Comparison::CheckIgnoredAreas(BitmapView aligned, Finding otherwise) const {
  const int caret = 1 + scale_.blur();
  for (const v1::Region& region : expect_.ignored()) {
    const Rect area = Intersection(scale_.ToFrame(ToRect(region)), areas_.front());
    if (InkedColumns(pixels_, area) > caret && InkedColumns(aligned, area) <= caret)
      return {Describe(area)};
  }
  return otherwise;
}

// A target beside the window, as on a panel, has not moved with that.
Finding Comparison::CompareOutsideTargets(BitmapView screen, Offset shift) const {
  std::vector<Rect> outside;
  for (const v1::Point& point : expect_.targets()) {
    const Offset target = ToOffset(point);
    const auto holds = [&](const v1::Region& region) { return Holds(ToRect(region), target); };
    if (expect_.front().has_window() && !holds(expect_.front().window().bounds()) &&
        std::ranges::none_of(expect_.front().overlays(), holds)) {
      outside.push_back(scale_.ToFrame(Moved(kTarget, target)));
    }
  }
  if (outside.empty()) return {.shift = shift};
  if (std::ssize(outside) < expect_.targets_size() && shift != Offset()) {
    return {"the drag leaves a window that has moved"};
  }
  if (Differences::Between(pixels_, Aligned(screen, {}).view(), outside).Patches().empty())
    return {};
  return {"the target, which lies beside the window in front, looks different"};
}

std::string Comparison::Describe(Rect area) const {
  const Rect window = BoundsOf(expect_.front());
  const Rect box = Moved(scale_.ToNative(area), {-window.x, -window.y});
  return absl::StrFormat(
      "the %s looks different, most of all in the %dx%d pixels at (%d, %d) of it",
      expect_.front().has_window() ? "window" : "screen", box.width, box.height, box.x, box.y);
}

}  // namespace steadyhand::likeness
