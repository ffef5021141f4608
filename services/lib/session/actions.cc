#include "services/lib/session/actions.h"

#include <algorithm>

#include "services/lib/base/text.h"

namespace steadyhand {
namespace {

bool OnlyLooks(const v1::BrowserAction& action) {
  return action.has_wait() || action.has_screenshot() || action.has_zoom() ||
         action.has_read_page() || action.has_find() || action.has_read_text() ||
         action.has_read_html() || action.has_list_tabs() || action.has_read_console() ||
         action.has_read_network();
}

// For what the desktop and the browser have in common.
template <typename AnyAction>
bool PointsOrTypes(const AnyAction& action) {
  return action.has_click() || action.has_move() || action.has_button_down() || action.has_drag() ||
         action.has_scroll() || action.has_press_keys() || action.has_type_text();
}

template <typename AnyAction>
void AddPointerTargets(const AnyAction& action, std::vector<const v1::Target*>& targets) {
  if (action.click().has_target()) targets.push_back(&action.click().target());
  if (action.move().has_target()) targets.push_back(&action.move().target());
  if (action.scroll().has_target()) targets.push_back(&action.scroll().target());
  for (const v1::Target& target : action.drag().path()) targets.push_back(&target);
}

}  // namespace

bool SendsInput(const v1::Action& action) {
  switch (action.kind_case()) {
    case v1::Action::kBrowser:
      return !OnlyLooks(action.browser());
    case v1::Action::kObserve:
    case v1::Action::kPreview:
    case v1::Action::kExpect:
    case v1::Action::kReadClipboard:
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

bool IsAimed(const v1::Action& action) {
  const v1::BrowserAction& browser = action.browser();
  return PointsOrTypes(action) || action.has_key_down() || action.has_paste() ||
         PointsOrTypes(browser) || browser.has_fill() || browser.has_upload() ||
         browser.has_run_script();
}

std::vector<const v1::Target*> TargetsOf(const v1::Action& action) {
  std::vector<const v1::Target*> targets;
  const v1::BrowserAction& browser = action.browser();
  AddPointerTargets(action, targets);
  AddPointerTargets(browser, targets);
  if (browser.scroll_to().has_target()) targets.push_back(&browser.scroll_to().target());
  if (browser.fill().has_target()) targets.push_back(&browser.fill().target());
  if (browser.upload().has_target()) targets.push_back(&browser.upload().target());
  if (browser.read_page().has_root()) targets.push_back(&browser.read_page().root());
  if (browser.read_text().has_root()) targets.push_back(&browser.read_text().root());
  if (browser.read_html().has_root()) targets.push_back(&browser.read_html().root());
  return targets;
}

bool HasNamedTarget(const v1::Action& action) {
  return !action.has_browser() &&
         std::ranges::any_of(TargetsOf(action), [](const v1::Target* target) {
           return target->has_cell() || target->has_text();
         });
}

v1::ActionResult MakeResult(v1::Outcome outcome, absl::string_view message) {
  v1::ActionResult result;
  result.set_outcome(outcome);
  result.set_message(ToValidUtf8(message));
  return result;
}

}  // namespace steadyhand
