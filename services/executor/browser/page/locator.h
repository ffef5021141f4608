#pragma once

#include <absl/functional/function_ref.h>

#include "services/executor/browser/page/refs.h"
#include "steadyhand/v1/input.pb.h"

namespace steadyhand::executor::browser {

// Finds what targets name. Each call waits up to the element timeout for its element to be there
// and fit, and otherwise fails with what was in the way. It may scroll, and sends no input.
class Locator {
 public:
  struct Aim {
    // Has no document if the target is a point.
    Element element;
    // In the tab's viewport.
    Spot spot;
  };
  enum class Need { kReachable, kEnabled };

  Locator(Page& page, Refs& refs) : page_(page), refs_(refs) {}

  // For a ref or a selector. The element may be hidden.
  absl::StatusOr<Element> Find(const v1::Target& target);
  // Scrolls a visible element to the middle.
  absl::Status Reveal(const v1::Target& target);
  // Where input reaches the target: it is visible, still, and covered by nothing in any frame.
  absl::StatusOr<Aim> AimAt(const v1::Target& target, Need need);
  // The same without scrolling or waiting.
  absl::StatusOr<Spot> SpotOf(const Element& element, Need need);

 private:
  // Repeats `attempt` for as long as it is NOT_FOUND or ABORTED.
  absl::Status Retry(absl::FunctionRef<absl::Status()> attempt);
  absl::StatusOr<Element> FindNow(const v1::Target& target);

  Page& page_;
  Refs& refs_;
};

}  // namespace steadyhand::executor::browser
