#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "clients/cli/describe.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/text.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

constexpr size_t kLongestExcerpt = 100;
constexpr size_t kLongestAction = 300;
constexpr char kUnknownAction[] = "an action that this version does not know";

using Keys = google::protobuf::RepeatedPtrField<std::string>;

std::string With(const Keys& keys) {
  return keys.empty() ? "" : " with " + absl::StrJoin(keys, "+");
}

// Empty for the usual one.
std::string ButtonPrefix(v1::Button button) {
  if (button == v1::BUTTON_UNSPECIFIED || button == v1::BUTTON_LEFT) return "";
  return EnumWords(v1::Button_Name(button), "BUTTON_") + " ";
}

std::string Spaced(const Keys& words) {
  return absl::StrJoin(words, " ",
                       [](std::string* out, const std::string& word) { *out += Quote(word); });
}

std::string OffsetWords(int64_t offset) {
  return offset == 0 ? "" : absl::StrCat(" from offset ", offset);
}

// Puts actions into words, with their texts whole or cut short.
class Phrasing {
 public:
  explicit Phrasing(bool whole) : whole_(whole) {}

  std::string Words(const v1::Action& action) const {
    switch (action.kind_case()) {
      case v1::Action::kKeyDown:
        return "key down " + absl::StrJoin(action.key_down().keys(), "+");
      case v1::Action::kKeyUp:
        return "key up " + absl::StrJoin(action.key_up().keys(), "+");
      case v1::Action::kScreenshot:
        return "screenshot";
      case v1::Action::kCursorPosition:
        return "find the pointer";
      case v1::Action::kLaunch:
        return "launch " + (whole_ ? Spaced(action.launch().command())
                                   : Abbreviate(absl::StrJoin(action.launch().command(), " "),
                                                kLongestExcerpt));
      case v1::Action::kShell:
        return Words(action.shell());
      case v1::Action::kViewFile:
        return "view " + action.view_file().path();
      case v1::Action::kCreateFile:
        return "create " + action.create_file().path();
      case v1::Action::kReplaceInFile:
        return "replace text in " + action.replace_in_file().path();
      case v1::Action::kInsertInFile:
        return "insert lines in " + action.insert_in_file().path();
      case v1::Action::kPutFile:
        return "put " + action.put_file().path();
      case v1::Action::kGetFile:
        return "fetch " + action.get_file().path();
      case v1::Action::kReadClipboard:
        return "read the clipboard";
      case v1::Action::kWriteClipboard:
        return "set the clipboard to " + Excerpt(action.write_clipboard().text());
      case v1::Action::kPaste:
        return absl::StrCat(
            "paste ", action.paste().has_text() ? Excerpt(action.paste().text()) : "the clipboard",
            With(action.paste().keys()));
      case v1::Action::kObserve:
        return Words(action.observe());
      case v1::Action::kExpect:
        return "wait for the routine's screen";
      case v1::Action::kPreview:
        return "preview " +
               absl::StrJoin(action.preview().actions(), ", ",
                             [&](std::string* out, const v1::Action& one) { *out += Words(one); });
      case v1::Action::kBrowser:
        return absl::StrCat("browser", action.browser().tab_id().empty() ? "" : " ",
                            action.browser().tab_id(), ": ", Words(action.browser()));
      default:
        return SharedWords(action);
    }
  }

 private:
  std::string Words(const v1::BrowserAction& action) const {
    switch (action.kind_case()) {
      case v1::BrowserAction::kNavigate:
        return Words(action.navigate());
      case v1::BrowserAction::kScrollTo:
        return "scroll to" + At(action.scroll_to().target());
      case v1::BrowserAction::kFill:
        return absl::StrCat("fill", At(action.fill().target()), " with ",
                            Excerpt(action.fill().value()));
      case v1::BrowserAction::kScreenshot:
        return action.screenshot().full_page() ? "screenshot of the whole page" : "screenshot";
      case v1::BrowserAction::kReadPage:
        return (action.read_page().interactive_only() ? "read the interactive elements"
                                                      : "read the tree") +
               Extent(action.read_page());
      case v1::BrowserAction::kFind:
        return "find " + Excerpt(action.find().query());
      case v1::BrowserAction::kReadText:
        return "read the text" + Extent(action.read_text());
      case v1::BrowserAction::kReadHtml:
        return "read the HTML" + Extent(action.read_html());
      case v1::BrowserAction::kNewTab:
        return "open a tab";
      case v1::BrowserAction::kListTabs:
        return "list the tabs";
      case v1::BrowserAction::kSwitchTab:
        return "switch to the tab";
      case v1::BrowserAction::kCloseTab:
        return "close the tab";
      case v1::BrowserAction::kAnswerDialog:
        return Words(action.answer_dialog());
      case v1::BrowserAction::kUpload:
        return absl::StrCat("upload ", Spaced(action.upload().paths()), " to",
                            At(action.upload().target()));
      case v1::BrowserAction::kRunScript:
        return "run the script " + Excerpt(action.run_script().source());
      case v1::BrowserAction::kReadConsole:
        return "read the console" + OffsetWords(action.read_console().offset());
      case v1::BrowserAction::kReadNetwork:
        return "read the requests" + OffsetWords(action.read_network().offset());
      default:
        return SharedWords(action);
    }
  }

  // What the desktop and the browser have in common.
  template <typename AnyAction>
  std::string SharedWords(const AnyAction& action) const {
    if (action.has_click()) return Words(action.click());
    if (action.has_move()) return "move to" + At(action.move().target());
    if (action.has_button_down())
      return ButtonPrefix(action.button_down().button()) + "button down";
    if (action.has_button_up()) return ButtonPrefix(action.button_up().button()) + "button up";
    if (action.has_drag()) return Words(action.drag());
    if (action.has_scroll()) return Words(action.scroll());
    if (action.has_press_keys()) return Words(action.press_keys());
    if (action.has_type_text()) return Words(action.type_text());
    if (action.has_wait()) return "wait " + FormatElapsed(FromProto(action.wait().duration()));
    if (action.has_zoom()) return "zoom " + Describe(action.zoom().region());
    return kUnknownAction;
  }

  std::string Words(const v1::Click& click) const {
    std::string times;
    if (click.count() == 2) times = "double ";
    if (click.count() == 3) times = "triple ";
    return absl::StrCat(times, ButtonPrefix(click.button()), "click", At(click.target()),
                        With(click.modifiers()));
  }

  std::string Words(const v1::Drag& drag) const {
    std::string words = ButtonPrefix(drag.button()) + "drag";
    if (!drag.path().empty()) {
      absl::StrAppend(&words, At(drag.path(0)), " to", At(*drag.path().rbegin()));
    }
    return words + With(drag.modifiers());
  }

  std::string Words(const v1::Scroll& scroll) const {
    std::string words = "scroll";
    const auto add = [&](int64_t notches, const char* positive, const char* negative) {
      if (notches != 0)
        absl::StrAppend(&words, notches > 0 ? positive : negative, std::abs(notches));
    };
    add(scroll.down(), " down ", " up ");
    add(scroll.right(), " right ", " left ");
    return absl::StrCat(words, At(scroll.target()), With(scroll.modifiers()));
  }

  std::string Words(const v1::PressKeys& press) const {
    std::string words = "press " + absl::StrJoin(press.keys(), "+");
    if (press.repeat() > 1) absl::StrAppend(&words, " ", press.repeat(), " times");
    if (press.has_hold()) absl::StrAppend(&words, " for ", FormatElapsed(FromProto(press.hold())));
    return words;
  }

  std::string Words(const v1::TypeText& typing) const {
    const int masked = typing.masked_characters();
    if (masked == 0) return "type " + Excerpt(typing.text());
    return absl::StrCat("type ", masked, masked == 1 ? " character" : " characters", " (masked)");
  }

  std::string Words(const v1::Shell& shell) const {
    if (shell.command().empty()) return "restart the shell";
    return (shell.restart() ? "restart the shell and run " : "run ") + Excerpt(shell.command());
  }

  std::string Words(const v1::Observe& observe) const {
    std::string words = observe.words() ? "observe with words" : "observe";
    if (!observe.has_grid()) return words;
    return absl::StrCat(words, " on a grid of ", observe.grid().rows(), " rows and ",
                        observe.grid().columns(), " columns");
  }

  std::string Words(const v1::Navigate& navigate) const {
    if (navigate.has_url()) return "go to " + Excerpt(navigate.url());
    if (navigate.to() == v1::DESTINATION_RELOAD) return "reload";
    if (navigate.to() == v1::DESTINATION_ENTRY) return "go to the entry page";
    return "go " + EnumWords(v1::Destination_Name(navigate.to()), "DESTINATION_");
  }

  std::string Words(const v1::AnswerDialog& answer) const {
    if (!answer.accept()) return "dismiss the dialog";
    return "accept the dialog" + (answer.text().empty() ? "" : " with " + Excerpt(answer.text()));
  }

  template <typename Reading>
  std::string Extent(const Reading& reading) const {
    return (reading.has_root() ? " of" + At(reading.root()) : "") + OffsetWords(reading.offset());
  }

  std::string At(const v1::Target& target) const {
    const std::string match =
        target.match() == 0 ? "" : absl::StrCat(" (match ", target.match(), ")");
    if (target.has_cell()) return " cell " + target.cell();
    if (target.has_text()) return absl::StrCat(" text ", Excerpt(target.text()), match);
    if (target.has_ref()) return " " + target.ref();
    if (target.has_selector()) return absl::StrCat(" ", Excerpt(target.selector()), match);
    if (!target.has_point()) return "";
    return absl::StrCat(" (", target.point().x(), ", ", target.point().y(), ")");
  }

  std::string Excerpt(absl::string_view text) const {
    return whole_ ? Quote(text) : Quote(Abbreviate(text, kLongestExcerpt));
  }

  const bool whole_;
};

}  // namespace

std::string Describe(const v1::Action& action) {
  return OneLine(Phrasing(/*whole=*/false).Words(action), kLongestAction);
}

std::string DescribeInFull(const v1::Action& action) {
  switch (action.kind_case()) {
    case v1::Action::kCreateFile:
      return Printable(absl::StrCat("create ", Quote(action.create_file().path()), " with ",
                                    Quote(action.create_file().content())));
    case v1::Action::kReplaceInFile: {
      const v1::ReplaceInFile& edit = action.replace_in_file();
      return Printable(absl::StrCat("in ", Quote(edit.path()), " replace ", Quote(edit.old_text()),
                                    " with ", Quote(edit.new_text())));
    }
    case v1::Action::kInsertInFile: {
      const v1::InsertInFile& edit = action.insert_in_file();
      return Printable(absl::StrCat("in ", Quote(edit.path()), " insert after line ",
                                    edit.after_line(), " ", Quote(edit.text())));
    }
    default:
      return OneLine(Phrasing(/*whole=*/true).Words(action), std::string::npos);
  }
}

}  // namespace steadyhand::cli
