#include "services/lib/session/actions.h"

#include "services/lib/base/text.h"

namespace steadyhand {

bool SendsInput(const v1::Action& action) {
  switch (action.kind_case()) {
    case v1::Action::kWait:
    case v1::Action::kScreenshot:
    case v1::Action::kZoom:
    case v1::Action::kCursorPosition:
    case v1::Action::kViewFile:
    case v1::Action::kGetFile:
      return false;
    default:
      return true;
  }
}

v1::ActionResult MakeResult(v1::Outcome outcome, absl::string_view message) {
  v1::ActionResult result;
  result.set_outcome(outcome);
  result.set_message(ToValidUtf8(message));
  return result;
}

}  // namespace steadyhand
