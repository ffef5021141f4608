#include "services/executor/browser/actions.h"

#include <absl/strings/str_cat.h>

#include "services/executor/browser/navigation.h"
#include "services/executor/browser/page/forms.h"
#include "services/executor/browser/page/keyboard.h"
#include "services/executor/browser/page/mouse.h"
#include "services/executor/browser/readings.h"
#include "services/lib/base/status.h"
#include "services/lib/session/time.h"

namespace steadyhand::executor::browser {
namespace {

using Kind = v1::BrowserAction;

constexpr int kMaxUploads = 32;
constexpr absl::Duration kLongestWait = absl::Seconds(300);

absl::Status CheckZoom(const v1::Region& region, image::Size viewport) {
  if (region.x() >= 0 && region.y() >= 0 && region.width() > 0 && region.height() > 0 &&
      region.width() <= viewport.width - region.x() &&
      region.height() <= viewport.height - region.y()) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat("The region must lie within the ", viewport.width,
                                                 "x", viewport.height,
                                                 " viewport, and not be empty."));
}

absl::Status WaitFor(Page& page, absl::Duration duration) {
  if (duration < absl::ZeroDuration() || duration > kLongestWait) {
    return absl::InvalidArgumentError("A wait lasts 0 to 300 s.");
  }
  const absl::Status waited = page.Pause(duration);
  return page.tab().dialog ? absl::OkStatus() : waited;
}

absl::Status AnswerDialog(Page& page, const v1::AnswerDialog& answer) {
  Tab& tab = page.tab();
  if (!tab.dialog) return absl::FailedPreconditionError("No dialog is open in " + tab.id + ".");
  // First, because the answer can open the next one.
  auto answered = std::exchange(tab.dialog, std::nullopt);
  absl::Status sent = page.Send("Page.handleJavaScriptDialog",
                                {{"accept", answer.accept()}, {"promptText", answer.text()}});
  if (!page.touched()) tab.dialog = std::move(answered);
  return sent;
}

absl::Status UploadFiles(Page& page, Locator& locator, const v1::Upload& upload,
                         const FindFile& find_file) {
  if (!find_file) return absl::FailedPreconditionError("This pool has no files to upload.");
  if (upload.paths().empty() || upload.paths_size() > kMaxUploads) {
    return absl::InvalidArgumentError("An upload takes 1 to 32 files.");
  }
  std::vector<std::string> files;
  for (const std::string& path : upload.paths()) {
    ASSIGN_OR_RETURN(files.emplace_back(), find_file(path, page.stop()));
  }
  return Upload(page, locator, upload.target(), files);
}

// For the actions that need a page that answers.
absl::Status ActOnPage(Page& page, const v1::BrowserAction& action, Refs& refs,
                       const FindFile& find_file, v1::ActionResult& result) {
  RETURN_IF_ERROR(page.Obstacle());
  RETURN_IF_ERROR(AwaitArrival(page));
  Locator locator(page, refs);
  Mouse mouse(page, locator);
  const auto output = [&](const absl::StatusOr<std::string>& text, int64_t offset) {
    return text.ok() ? SetOutput(*text, offset, page.settings(), result) : text.status();
  };
  switch (action.kind_case()) {
    case Kind::kClick:
      return mouse.Click(action.click());
    case Kind::kMove:
      return mouse.Move(action.move());
    case Kind::kButtonDown:
      return mouse.Press(action.button_down().button());
    case Kind::kButtonUp:
      return mouse.Release(action.button_up().button());
    case Kind::kDrag:
      return mouse.Drag(action.drag());
    case Kind::kScroll:
      return mouse.Scroll(action.scroll());
    case Kind::kScrollTo:
      return locator.Reveal(action.scroll_to().target());
    case Kind::kPressKeys:
      return PressKeys(page, action.press_keys());
    case Kind::kTypeText:
      return TypeText(page, action.type_text());
    case Kind::kFill:
      return Fill(page, locator, action.fill());
    case Kind::kUpload:
      return UploadFiles(page, locator, action.upload(), find_file);
    case Kind::kReadPage:
      return output(ReadPage(page, refs, action.read_page()), action.read_page().offset());
    case Kind::kFind:
      return output(FindElements(page, refs, action.find()), 0);
    case Kind::kReadText:
      return output(ReadContent(page, refs, action.read_text(), Content::kText),
                    action.read_text().offset());
    case Kind::kReadHtml:
      return output(ReadContent(page, refs, action.read_html(), Content::kHtml),
                    action.read_html().offset());
    case Kind::kRunScript: {
      const absl::Status ran = output(RunScript(page, action.run_script()), 0);
      // There is no reading on: that would run it again.
      result.clear_next_offset();
      return page.tab().dialog ? absl::OkStatus() : ran;
    }
    default:
      return absl::InvalidArgumentError("The browser action does not say what to do.");
  }
}

}  // namespace

absl::Status CheckAction(const v1::Action& action, const Settings& settings) {
  RETURN_IF_ERROR(secrets::CheckPlaceholders(action, settings.secrets));
  const v1::BrowserAction& browser = action.browser();
  if (browser.has_upload() || browser.has_run_script() || browser.has_read_console() ||
      browser.has_read_network()) {
    const std::string name(Kind::descriptor()->FindFieldByNumber(browser.kind_case())->name());
    if (!settings.Allows(name)) {
      return absl::FailedPreconditionError(name + " is not among the session's optional_actions.");
    }
  }
  if (browser.has_switch_tab() && browser.tab_id().empty()) {
    return absl::InvalidArgumentError("switch_tab needs a tab_id.");
  }
  return browser.has_zoom() ? CheckZoom(browser.zoom().region(), settings.viewport)
                            : absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Tab>> ChooseTab(Tabs& tabs, const v1::BrowserAction& action,
                                               const std::stop_token& stop) {
  if (action.has_new_tab()) return tabs.Open(stop);
  ASSIGN_OR_RETURN(std::shared_ptr<Tab> tab, tabs.Find(action.tab_id(), stop));
  if (action.has_switch_tab()) tabs.Activate(tab);
  if (!action.has_close_tab()) return tab;
  RETURN_IF_ERROR(tabs.Close(tab, stop));
  return tabs.Find("", stop);
}

absl::Status Act(Page& page, const v1::BrowserAction& action, Memory& memory,
                 const FindFile& find_file, v1::ActionResult& result) {
  switch (action.kind_case()) {
    case Kind::kNewTab:
    case Kind::kListTabs:
    case Kind::kSwitchTab:
    case Kind::kCloseTab:
      return absl::OkStatus();
    case Kind::kScreenshot:
    case Kind::kZoom:
      return page.tab().dialog ? absl::OkStatus() : page.Obstacle();
    case Kind::kWait:
      return WaitFor(page, FromProto(action.wait().duration()));
    case Kind::kNavigate:
      return Navigate(page, action.navigate(), memory.token_used);
    case Kind::kAnswerDialog:
      return AnswerDialog(page, action.answer_dialog());
    case Kind::kReadConsole:
      return SetOutput(ConsoleLog(page.tab()), action.read_console().offset(), page.settings(),
                       result);
    case Kind::kReadNetwork:
      return SetOutput(NetworkLog(page.tab()), action.read_network().offset(), page.settings(),
                       result);
    default:
      return ActOnPage(page, action, memory.refs, find_file, result);
  }
}

}  // namespace steadyhand::executor::browser
