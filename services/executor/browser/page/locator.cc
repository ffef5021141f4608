#include "services/executor/browser/page/locator.h"

#include <array>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/executor/browser/page/selectors.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::executor::browser {
namespace {

constexpr absl::Duration kRetryPause = absl::Milliseconds(50);

// Of what the scripts have said in `where` about `element`.
absl::Status ObstacleIn(const Json& answer, const DocumentPtr& where, const Element& element) {
  if (!answer.contains("obstacle")) return absl::OkStatus();
  const std::string cover =
      answer.contains("by") ? " " + Element{where, IntMember(answer, "by")}.Describe() : "";
  return absl::NotFoundError(absl::StrCat("The element ", element.Describe(), " ",
                                          TextMember(answer, "obstacle"), cover, "."));
}

absl::Status ScrollIntoView(const Element& element, const char* alignment) {
  ASSIGN_OR_RETURN(const Json answer, element.Run("reveal", {Json(alignment)}));
  return ObstacleIn(answer, element.document, element);
}

}  // namespace

absl::Status Locator::Retry(absl::FunctionRef<absl::Status()> attempt) {
  const absl::Duration timeout = page_.settings().element_timeout;
  const absl::Time deadline = SteadyNow() + timeout;
  while (true) {
    absl::Status status = attempt();
    if (!absl::IsNotFound(status) && !absl::IsAborted(status)) return status;
    if (SteadyNow() >= deadline) {
      return absl::FailedPreconditionError(absl::StrCat(
          status.message(), " That was still so after ", absl::FormatDuration(timeout), "."));
    }
    RETURN_IF_ERROR(page_.Pause(kRetryPause));
  }
}

absl::StatusOr<Element> Locator::FindNow(const v1::Target& target) {
  if (target.has_ref()) return refs_.Find(page_, target.ref());
  if (target.has_selector()) return Select(page_, refs_, target.selector(), target.match());
  return absl::InvalidArgumentError(target.has_cell() || target.has_text()
                                        ? "Cells and texts name places on the desktop. In the "
                                          "browser, use a ref or a selector such as text=Save."
                                        : "This action needs a ref or a selector as its target.");
}

absl::StatusOr<Element> Locator::Find(const v1::Target& target) {
  absl::StatusOr<Element> element;
  RETURN_IF_ERROR(Retry([&] {
    element = FindNow(target);
    return element.status();
  }));
  return element;
}

absl::Status Locator::Reveal(const v1::Target& target) {
  return Retry([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Element element, FindNow(target));
    return ScrollIntoView(element, "center");
  });
}

absl::StatusOr<Spot> Locator::SpotOf(const Element& element, Need need) {
  ASSIGN_OR_RETURN(Json place, element.Run("aim", {Json(need == Need::kEnabled)}));
  for (DocumentPtr document = element.document;; document = document->owner().document) {
    RETURN_IF_ERROR(ObstacleIn(place, document, element));
    const Spot spot{NumberMember(place, "x"), NumberMember(place, "y")};
    if (document->owner().document == nullptr) return spot;
    ASSIGN_OR_RETURN(place, document->owner().Run("aimThrough", {spot.x, spot.y}));
  }
}

absl::StatusOr<Locator::Aim> Locator::AimAt(const v1::Target& target, Need need) {
  if (target.has_point()) {
    const auto [width, height] = page_.settings().viewport;
    const int x = target.point().x();
    const int y = target.point().y();
    if (x >= 0 && y >= 0 && x < width && y < height) return Aim{.spot = {1.0 * x, 1.0 * y}};
    return absl::InvalidArgumentError(
        absl::StrCat("(", x, ", ", y, ") is outside the ", width, "x", height, " viewport."));
  }
  // Another alignment may bring it out from under a bar that stays in place.
  constexpr std::array kAlignments = {"center", "end", "start"};
  size_t scrolls = 0;
  Aim aim;
  RETURN_IF_ERROR(Retry([&]() -> absl::Status {
    ASSIGN_OR_RETURN(aim.element, FindNow(target));
    absl::StatusOr<Spot> spot = SpotOf(aim.element, need);
    if (absl::IsNotFound(spot.status())) {
      RETURN_IF_ERROR(
          ScrollIntoView(aim.element, kAlignments[scrolls < kAlignments.size() ? scrolls : 0]));
      ++scrolls;
      spot = SpotOf(aim.element, need);
    }
    ASSIGN_OR_RETURN(aim.spot, spot);
    return absl::OkStatus();
  }));
  return aim;
}

}  // namespace steadyhand::executor::browser
