#include "services/lib/policy/browser_input.h"

namespace steadyhand::policy {

v1::Action AsDesktopInput(const v1::BrowserAction& action) {
  v1::Action input;
  if (action.has_click()) *input.mutable_click() = action.click();
  if (action.has_button_down()) *input.mutable_button_down() = action.button_down();
  if (action.has_drag()) *input.mutable_drag() = action.drag();
  if (action.has_scroll()) *input.mutable_scroll() = action.scroll();
  if (action.has_press_keys()) *input.mutable_press_keys() = action.press_keys();
  if (action.has_type_text()) *input.mutable_type_text() = action.type_text();
  if (action.has_fill()) input.mutable_type_text()->set_text(action.fill().value());
  return input;
}

}  // namespace steadyhand::policy
