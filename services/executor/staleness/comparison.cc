#include "services/executor/staleness/comparison.h"

#include <algorithm>

#include <absl/functional/function_ref.h>

#include "services/executor/screen/changes.h"

namespace steadyhand::executor {
namespace {

// How far these reach from a point, to each side.
constexpr image::Size kTargetItself = {8, 8};
constexpr image::Size kHoverReach = {240, 64};

constexpr int kWidestCaret = 3;
// What redrawing the same thing can do to a colour channel.
constexpr int kNoise = 16;

// A scene has changed once more than one in so many of its squares has.
constexpr int kSizeablePart = 10;

// An animation that is seen to move this soon after a frame counts as older than the frame.
constexpr absl::Duration kEarly = absl::Seconds(1);
// It outlasts a transition, such as a dialog's fading in.
constexpr int kAnimationSteps = 3;
constexpr absl::Duration kAnimationTime = absl::Milliseconds(500);
constexpr int kSteadyAnimationSteps = 6;
constexpr absl::Duration kSteadyAnimationTime = absl::Seconds(1);

image::Rect Around(Point point, image::Size reach) {
  return image::Grown({point.x, point.y, 1, 1}, reach.width, reach.height);
}

// Without a window, its id is 0.
Window WindowAt(const WindowStack& stack, Point point) {
  const auto found = std::ranges::find_if(stack.windows, [&](const Window& window) {
    return !window.is_tooltip && Meet(window.bounds, Around(point, {}));
  });
  return found == stack.windows.end() ? Window() : *found;
}

Window FocusedWindow(const WindowStack& stack) {
  const auto found = std::ranges::find(stack.windows, stack.focused, &Window::id);
  return found == stack.windows.end() ? Window() : *found;
}

std::vector<Window> WithoutTooltips(std::vector<Window> windows) {
  std::erase_if(windows, [](const Window& window) { return window.is_tooltip; });
  return windows;
}

// Whether the window that `pick` picks is that of the frame, or one that an action put there.
bool IsAsExpected(const Timeline& timeline, const Timeline::Frame& frame,
                  absl::FunctionRef<Window(const WindowStack&)> pick) {
  Window expected = pick(frame.windows);
  for (const Timeline::Step& step : timeline.steps()) {
    if (step.to > frame.time && step.cause == Cause::kAction &&
        pick(step.windows_before) != pick(step.windows_after)) {
      expected = pick(step.windows_after);
    }
  }
  return pick(timeline.last_look().windows) == expected;
}

// Compares one area with what should be there: the frame, with the changes that do not count.
class AreaComparison {
 public:
  AreaComparison(const Timeline& timeline, const Timeline::Frame& frame, image::BitmapView screen,
                 const Aim& aim, absl::Time watched_since)
      : timeline_(timeline),
        frame_(frame),
        screen_(screen),
        aim_(aim),
        watched_since_(watched_since) {
    for (const Timeline::Step& step : timeline.steps()) {
      const bool is_excuse = !aim.named_in_scene || step.cause != Cause::kAction;
      if (step.to > frame.time && is_excuse) steps_.push_back(&step);
    }
  }

  // `target` is the part of the area that the input itself hits.
  bool Differs(image::Rect area, image::Rect target) const {
    if (IsEmpty(area) || frame_.pixels.Matches(screen_, area)) return false;
    const Bitmap expected = Expected(area, target);
    const image::BitmapView before = expected.view();
    const image::BitmapView after = screen_.Crop(area);
    const image::Rect pointer = {aim_.pointer.x - area.x, aim_.pointer.y - area.y, 1, 1};
    return std::ranges::any_of(FindChanges(before, after), [&](const Change& change) {
      const bool shades_count = aim_.approved && !Meet(change.bounds, pointer);
      return FindSharpChange(before, after, change.bounds, shades_count ? kNoise : kShade).width >
             kWidestCaret;
    });
  }

  // A dialog within a window takes the keys unseen by X, but it dims what lies behind it. Text
  // that scrolls leaves most of its background as it was.
  bool DiffersMostly(image::Rect window) const {
    if (IsEmpty(window)) return false;
    const int64_t most = int64_t{window.width} * window.height * 2 / 3;
    const std::vector<image::Rect> squares = ChangedSquares(window);
    if (std::ssize(squares) * kSquare * kSquare <= most) return false;
    int64_t pixels = 0;
    for (const Change& change : FindChanges(Expected(window, {}).view(), screen_.Crop(window)))
      pixels += change.pixels;
    return pixels > most;
  }

  bool DiffersSizeably(image::Rect whole) const {
    const std::vector<image::Rect> squares = ChangedSquares(whole);
    const int most = whole.width * whole.height / (kSquare * kSquare * kSizeablePart);
    if (std::ssize(squares) <= most) return false;
    const Bitmap expected = Expected(whole, {});
    return most < std::ranges::count_if(
                      squares,
                      [&](image::Rect square) {
                        return !IsEmpty(FindSharpChange(expected.view(), screen_,
                                                        Intersection(square, whole), kNoise));
                      });
  }

 private:
  std::vector<image::Rect> ChangedSquares(image::Rect area) const {
    std::vector<image::Rect> squares;
    for (int y = area.y - area.y % kSquare; y < area.y + area.height; y += kSquare) {
      if (frame_.pixels.Matches(screen_, Intersection({area.x, y, area.width, kSquare}, area)))
        continue;
      for (int x = area.x - area.x % kSquare; x < area.x + area.width; x += kSquare) {
        const image::Rect square = {x, y, kSquare, kSquare};
        if (!frame_.pixels.Matches(screen_, Intersection(square, area))) squares.push_back(square);
      }
    }
    return squares;
  }

  Bitmap Expected(image::Rect area, image::Rect target) const {
    Bitmap expected = frame_.pixels.Crop(area);
    const auto take = [&](const Snapshot& source, image::Rect part) {
      source.CopyInto(expected, area, Intersection(part, area));
    };
    const Snapshot& now = timeline_.last_look().pixels;
    const Snapshot& left = timeline_.as_the_session_left_it();
    for (const image::Rect square : ChangedSquares(area)) {
      if (WasAnimating(square, Meet(square, target))) {
        take(now, square);
      } else if (left.size() == now.size() && IsOwnEffect(square, target)) {
        take(left, square);
      }
    }
    for (const WindowStack* stack : {&frame_.windows, &timeline_.last_look().windows}) {
      for (const Window& window : stack->windows) {
        if (window.is_tooltip) take(now, window.bounds);
      }
    }
    return expected;
  }

  // On the target itself it must move still, or a dialog could have taken a video's place.
  bool WasAnimating(image::Rect square, bool on_target) const {
    const Timeline::Step* first = nullptr;
    const Timeline::Step* last = nullptr;
    int count = 0;
    for (const Timeline::Step* step : steps_) {
      if (!step->changed.HasNear(square.x, square.y)) continue;
      if (count++ == 0) first = step;
      last = step;
    }
    if (count < kAnimationSteps || first->from > frame_.time + kEarly) return false;
    const absl::Duration time = last->to - first->to;
    if (!on_target && count >= kSteadyAnimationSteps && time >= kSteadyAnimationTime) return true;
    return time >= kAnimationTime && last->to > watched_since_;
  }

  bool IsOwnEffect(image::Rect square, image::Rect target) const {
    // What the pointer has brought up may not cover a target elsewhere.
    const bool may_be_hover =
        !aim_.approved && Meet(square, Around(aim_.pointer, kHoverReach)) &&
        (!Meet(square, target) || Meet(target, Around(aim_.pointer, kTargetItself)));
    return std::ranges::any_of(steps_, [&](const Timeline::Step* step) {
      return (step->cause == Cause::kAction || (step->cause == Cause::kHover && may_be_hover)) &&
             step->changed.Has(square.x, square.y);
    });
  }

  const Timeline& timeline_;
  const Timeline::Frame& frame_;
  const image::BitmapView screen_;
  const Aim& aim_;
  const absl::Time watched_since_;
  // Those since the frame that can excuse a difference.
  std::vector<const Timeline::Step*> steps_;
};

}  // namespace

absl::string_view WindowDifference(const Timeline& timeline, const Timeline::Frame& frame,
                                   const Aim& aim) {
  if (timeline.last_look().pixels.size() != frame.pixels.size())
    return "the screen has another size";
  if (aim.named_in_scene && WithoutTooltips(timeline.last_look().windows.windows) !=
                                WithoutTooltips(frame.windows.windows)) {
    return "a window has opened, closed, moved or come to the front";
  }
  for (const Point point : aim.points) {
    if (!IsAsExpected(timeline, frame, [&](const WindowStack& at) { return WindowAt(at, point); }))
      return "a window has opened, closed or moved at the target";
  }
  if (!IsAsExpected(timeline, frame, [](const WindowStack& at) { return Window{at.focused}; }))
    return "another window has the keyboard focus";
  return "";
}

bool PixelsDiffer(const Timeline& timeline, const Timeline::Frame& frame, image::BitmapView screen,
                  const Aim& aim, absl::Time watched_since) {
  const AreaComparison comparison(timeline, frame, screen, aim, watched_since);
  const WindowStack& stack = timeline.last_look().windows;
  const image::Rect whole = Whole(screen.size);
  if (aim.named_in_scene && comparison.DiffersSizeably(whole)) return true;
  const auto visible_part = [&](const Window& window) {
    return window.id == 0 ? whole : Intersection(window.bounds, whole);
  };
  const auto window_differs = [&](image::Rect window) {
    return aim.approved ? comparison.Differs(window, window) : comparison.DiffersMostly(window);
  };
  if (aim.points.empty()) return window_differs(visible_part(FocusedWindow(stack)));
  return std::ranges::any_of(aim.points, [&](Point point) {
    const image::Rect window = visible_part(WindowAt(stack, point));
    return window_differs(window) ||
           comparison.Differs(Intersection(Around(point, aim.surroundings), window),
                              Around(point, kTargetItself));
  });
}

}  // namespace steadyhand::executor
