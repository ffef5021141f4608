// The part of `Computer` that describes the screen, and finds and checks places on it.

#include <cstdlib>
#include <map>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/executor/computer/clipboard.h"
#include "services/executor/computer/parts.h"
#include "services/executor/computer/results.h"
#include "services/executor/computer/settle_rules.h"
#include "services/lib/base/status.h"
#include "services/lib/observation/geometry.h"

namespace steadyhand::executor {
namespace {

constexpr size_t kMaxDescribedWindows = 100;
constexpr int kSamePlacePixels = 2;
// The stale guard's name for the screen on which a text without a scene was looked for.
constexpr absl::string_view kGlanceName = "glance";
// Nobody chose such a text by what lay around it, so only its own line has to stay as it was.
constexpr image::Size kLineAroundText = {48, 10};

// Where the gesture presses, drops or points. Empty for the keyboard.
std::vector<Point> PointsOf(const gesture::Gesture& gesture, Point pointer) {
  if (const auto* click = std::get_if<gesture::Click>(&gesture))
    return {click->point.value_or(pointer)};
  if (const auto* scroll = std::get_if<gesture::Scroll>(&gesture))
    return {scroll->point.value_or(pointer)};
  if (const auto* drag = std::get_if<gesture::Drag>(&gesture))
    return {drag->path.front(), drag->path.back()};
  if (const auto* move = std::get_if<gesture::Move>(&gesture)) return {move->point};
  if (std::holds_alternative<gesture::SetButton>(gesture)) return {pointer};
  return {};
}

absl::StatusOr<std::vector<v1::Window>> DescribeWindows(Desktop& desktop) {
  ASSIGN_OR_RETURN(const std::vector<NamedWindow> named, desktop.NamedWindows());
  std::vector<v1::Window> windows;
  for (const NamedWindow& found : named) {
    if (windows.size() == kMaxDescribedWindows) break;
    v1::Window& window = windows.emplace_back();
    window.set_title(found.names.title);
    window.set_window_class(found.names.window_class);
    *window.mutable_bounds() = observation::ToRegion(found.bounds);
    window.set_focused(found.focused);
  }
  return windows;
}

// Finds cells and texts, each in its scene, and then checks that they are still there.
class TargetSearch {
 public:
  TargetSearch(Desktop& desktop, Screen& screen, StaleGuard& guard, Scenes& scenes,
               std::stop_token stop)
      : desktop_(desktop),
        screen_(screen),
        guard_(guard),
        scenes_(scenes),
        stop_(std::move(stop)) {}

  absl::StatusOr<v1::Point> Locate(const v1::Target& target) {
    const std::string id =
        target.has_cell() && target.scene().empty() ? scenes_.with_newest_grid() : target.scene();
    if (id.empty()) {
      RETURN_IF_ERROR(Glance());
      absl::StatusOr<v1::Point> point = glance_->Locate(target, {}, stop_);
      // A slow application may have drawn it while the words were read.
      if (absl::IsNotFound(point.status()) && glanced_points_.empty()) {
        RETURN_IF_ERROR(screen_.UpdatePixels());
        if (!glance_->Shows(screen_.bitmap().view())) {
          glance_ = nullptr;
          RETURN_IF_ERROR(Glance());
          point = glance_->Locate(target, {}, stop_);
        }
      }
      glanced_targets_.push_back(target);
      return Noted(std::move(point), glanced_points_);
    }
    Scenes::Kept* kept = scenes_.Find(id);
    if (kept != nullptr)
      return Noted(kept->scene.Locate(target, kept->grid, stop_), points_by_scene_[id]);
    staleness_ = "The scene of this target is not among this desktop's recent ones. Observe again.";
    return absl::AbortedError(staleness_);
  }

  // Comes last, since reading words takes seconds.
  absl::Status CheckPlaces(Point pointer) {
    for (const auto& [id, points] : points_by_scene_) {
      RETURN_IF_ERROR(Check(id, {.points = points, .pointer = pointer, .named_in_scene = true},
                            "since the observation that this target is from", "Observe again."));
    }
    if (glanced_points_.empty()) return absl::OkStatus();
    const auto check = [&] {
      return Check(kGlanceName,
                   {.points = glanced_points_, .pointer = pointer, .surroundings = kLineAroundText},
                   "while its words were read", "Look at the new screenshot, and decide again.");
    };
    absl::Status first = check();
    if (!is_stale() || !points_by_scene_.empty() || !AreTextsStillThere()) return first;
    staleness_.clear();
    return check();
  }

  // Whether the search has failed because a scene is out of date.
  bool is_stale() const { return !staleness_.empty(); }

 private:
  // As they are on a button that was only fading in. Takes a new glance.
  bool AreTextsStillThere() {
    glance_ = nullptr;
    if (desktop_.Stack().value_or(WindowStack()) != glanced_windows_ || !Glance().ok())
      return false;
    for (size_t i = 0; i < glanced_points_.size(); ++i) {
      const absl::StatusOr<v1::Point> now = glance_->Locate(glanced_targets_[i], {}, stop_);
      if (!now.ok() || std::max(std::abs(now->x() - glanced_points_[i].x),
                                std::abs(now->y() - glanced_points_[i].y)) > kSamePlacePixels) {
        return false;
      }
    }
    return true;
  }

  absl::Status Glance() {
    if (glance_ != nullptr) return absl::OkStatus();
    RETURN_IF_ERROR(screen_.UpdatePixels());
    RETURN_IF_ERROR(guard_.Mark(kGlanceName));
    ASSIGN_OR_RETURN(glanced_windows_, desktop_.Stack());
    glance_ = &scenes_.Glance(screen_.bitmap().view());
    return absl::OkStatus();
  }

  static absl::StatusOr<v1::Point> Noted(absl::StatusOr<v1::Point> point,
                                         std::vector<Point>& points) {
    if (point.ok()) points.push_back({point->x(), point->y()});
    return point;
  }

  absl::Status Check(absl::string_view frame, const Aim& aim, absl::string_view when,
                     absl::string_view advice) {
    ASSIGN_OR_RETURN(const std::string difference, guard_.FindDifference(frame, aim, stop_));
    if (difference.empty()) return absl::OkStatus();
    staleness_ = absl::StrCat("The screen has changed ", when, ": ", difference, ". ", advice);
    return absl::AbortedError(staleness_);
  }

  Desktop& desktop_;
  Screen& screen_;
  StaleGuard& guard_;
  Scenes& scenes_;
  const std::stop_token stop_;
  observation::Scene* glance_ = nullptr;
  WindowStack glanced_windows_;
  std::vector<v1::Target> glanced_targets_;
  std::vector<Point> glanced_points_;
  std::map<std::string, std::vector<Point>> points_by_scene_;
  std::string staleness_;
};

absl::StatusOr<v1::Action> ResolveAndCheck(const v1::Action& action, TargetSearch& search,
                                           const Desktop& desktop) {
  ASSIGN_OR_RETURN(v1::Action resolved,
                   observation::ResolveTargets(
                       action, [&](const v1::Target& target) { return search.Locate(target); }));
  RETURN_IF_ERROR(gesture::Parse(resolved, desktop.size()).status());
  if (action.paste().has_text()) RETURN_IF_ERROR(CheckForClipboard(desktop, action.paste().text()));
  return resolved;
}

}  // namespace

absl::StatusOr<Performed> Computer::Parts::Observe(const v1::Observe& request,
                                                   const ViewSettings& view,
                                                   const std::stop_token& stop) {
  RETURN_IF_ERROR(screen.UpdatePixels());
  ASSIGN_OR_RETURN(std::vector<v1::Window> windows, DescribeWindows(*desktop));
  Performed performed = Ended(v1::OUTCOME_DONE);
  AttachScreenshot(performed, view);
  Scenes::Kept& kept = scenes.Add(
      {performed.result.frame().image().sha256(), screen.bitmap().view(), std::move(windows)});
  absl::StatusOr<observation::Observed> observed =
      kept.scene.Observe(request, ImageSize(view), stop);
  if (!observed.ok()) {
    const absl::Status& error = observed.status();
    const bool impossible = absl::IsInvalidArgument(error) || absl::IsFailedPrecondition(error);
    performed.result.set_outcome(impossible ? v1::OUTCOME_REFUSED : v1::OUTCOME_FAILED);
    Remark(performed, error.message());
    return performed;
  }
  if (request.has_grid()) scenes.NoteGrid(kept, request.grid());
  *performed.result.mutable_observation() = std::move(observed->observation);
  performed.grid_picture = std::move(observed->grid_picture);
  return performed;
}

Resolution Computer::Parts::Resolve(const std::vector<v1::Action>& actions,
                                    const ViewSettings& view, const std::stop_token& stop) {
  TargetSearch search(*desktop, screen, guard, scenes, stop);
  std::vector<v1::Action> resolved;
  const absl::Status status = [&] {
    RETURN_IF_ERROR(CheckImageSize(view.image_size));
    for (const v1::Action& action : actions) {
      absl::StatusOr<v1::Action> one = ResolveAndCheck(action, search, *desktop);
      if (!one.ok() && actions.size() == 1) return one.status();
      if (!one.ok()) return Annotate(one.status(), absl::StrCat("action ", resolved.size() + 1));
      resolved.push_back(*std::move(one));
    }
    const absl::StatusOr<Point> pointer = desktop->PointerPosition();
    return pointer.ok() ? search.CheckPlaces(*pointer) : pointer.status();
  }();
  if (stop.stop_requested()) return StoppedBeforeItBegan();
  if (status.ok()) return resolved;
  return search.is_stale() ? RefuseAsStale(Refused(status), view, stop) : Refused(status);
}

absl::StatusOr<std::optional<Performed>> Computer::Parts::RefuseIfStale(
    const v1::Action& action, const Basis& basis, const ViewSettings& view,
    const std::stop_token& stop) {
  RETURN_IF_ERROR(CheckImageSize(view.image_size));
  ASSIGN_OR_RETURN(const gesture::Gesture gesture, gesture::Parse(action, shown_size));
  ASSIGN_OR_RETURN(const Point pointer, desktop->PointerPosition());
  const Aim aim = {PointsOf(gesture, pointer), basis.approved, pointer};
  ASSIGN_OR_RETURN(const std::string difference,
                   guard.FindDifference(basis.frame_sha256, aim, stop));
  if (difference.empty() || stop.stop_requested()) return std::nullopt;

  Performed refusal = Refused(absl::AbortedError(
      absl::StrCat("The screen has changed since the screenshot on which this action was ",
                   basis.approved ? "approved: " : "chosen: ", difference)));
  Remark(refusal, "Look at the new screenshot, and decide again.");
  return RefuseAsStale(std::move(refusal), view, stop);
}

Performed Computer::Parts::RefuseAsStale(Performed refusal, const ViewSettings& view,
                                         const std::stop_token& stop) {
  refusal.result.set_refusal(v1::REFUSAL_STALE_SCREEN);
  Settler settler(*desktop, screen, guard.TakeChanges(), RuleAfter(gesture::Wait{}, view.settle));
  Finish(refusal, settler, view, stop);
  return refusal;
}

}  // namespace steadyhand::executor
