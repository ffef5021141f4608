#pragma once

#include "services/executor/browser/page/locator.h"

namespace steadyhand::executor::browser {

// The pointer of one page, which is not the desktop's. All is checked before anything is sent.
class Mouse {
 public:
  Mouse(Page& page, Locator& locator) : page_(page), locator_(locator) {}

  absl::Status Click(const v1::Click& click);
  absl::Status ClickAt(const Locator::Aim& aim);
  absl::Status Move(const v1::Move& move);
  absl::Status Press(v1::Button button);
  absl::Status Release(v1::Button button);
  absl::Status Drag(const v1::Drag& drag);
  absl::Status Scroll(const v1::Scroll& scroll);

  // Lets go of a tab's buttons without waiting.
  static void ReleaseAll(cdp::Connection& connection, Tab& tab);

 private:
  // Moves the pointer there, and checks that a press would still reach the element.
  absl::Status Approach(const Locator::Aim& aim);
  absl::Status MoveTo(Spot spot);
  // In small steps, as pages expect of a drag.
  absl::Status Glide(Spot to);
  absl::Status Down(v1::Button button, int count);
  absl::Status Up(v1::Button button, int count);
  absl::Status Holding(const google::protobuf::RepeatedPtrField<std::string>& keys,
                       absl::FunctionRef<absl::Status()> gesture);

  Page& page_;
  Locator& locator_;
  int modifiers_ = 0;
};

}  // namespace steadyhand::executor::browser
