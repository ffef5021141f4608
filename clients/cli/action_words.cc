#include "clients/cli/action_words.h"

#include <map>
#include <type_traits>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "clients/cli/target_words.h"
#include "clients/cli/word_reader.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/config/proto_file.h"
#include "services/lib/keys/keys.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

// Each `Read` that returns a bool says whether the verb is one of its own.
class ActionReader {
 public:
  explicit ActionReader(const std::vector<std::string>& words) : words_(words) {}

  absl::StatusOr<std::vector<v1::Action>> ReadAll() {
    std::vector<v1::Action> actions;
    for (int number = 1; !words_.AtEnd();) {
      const std::string first = words_.Next("an action");
      const std::string place = absl::StrCat("action ", number);
      if (first == "browser" || first == "desktop") {
        surface_ = first == "browser" ? Surface::kPage : Surface::kDesktop;
        continue;
      }
      ++number;
      v1::Action& action =
          previews_ ? *actions.back().mutable_preview()->add_actions() : actions.emplace_back();
      if (absl::StartsWith(first, "{")) {
        RETURN_IF_ERROR(config::ParseProto(first, place, action));
      } else if (first == "preview" && !previews_) {
        previews_ = true;
        action.mutable_preview();
      } else {
        Read(first, action);
      }
      RETURN_IF_ERROR(
          Annotate(words_.status(), absl::StrCat(place, ", ", Quote(Abbreviate(first, 80)))));
    }
    return actions;
  }

 private:
  using Names = google::protobuf::RepeatedPtrField<std::string>;

  void Read(const std::string& verb, v1::Action& action) {
    if (surface_ == Surface::kDesktop) {
      if (ReadShared(verb, action) || ReadDesktop(verb, action) || ReadLook(verb, action)) return;
    } else {
      v1::BrowserAction& page = *action.mutable_browser();
      if (ReadShared(verb, page) || ReadNavigation(verb, page) || ReadPageInput(verb, page) ||
          ReadReading(verb, page)) {
        return;
      }
    }
    words_.Note(absl::InvalidArgumentError(
        absl::StrCat("there is no such action ",
                     surface_ == Surface::kPage ? "in the browser" : "on the desktop",
                     "; --help lists them. Put a text or a command of several words in quotes")));
  }

  // What the desktop and the browser have in common.
  template <typename AnyAction>
  bool ReadShared(const std::string& first, AnyAction& action) {
    const size_t plus = first.rfind('+');
    const std::string verb = plus == std::string::npos ? first : first.substr(plus + 1);
    if (Names* modifiers = ReadPointer(verb, action)) {
      if (plus != std::string::npos) AddChord(first.substr(0, plus), *modifiers);
    } else if (first == "move" || first == "hover") {
      *action.mutable_move()->mutable_target() = ReadTarget();
    } else if (first == "key" || first == "press") {
      AddChord(words_.Next("keys such as ctrl+s"), *action.mutable_press_keys()->mutable_keys());
    } else if (first == "type") {
      action.mutable_type_text()->set_text(words_.Next("a text"));
    } else if (first == "wait") {
      *action.mutable_wait()->mutable_duration() = ToProto(words_.Duration());
    } else if (first == "screenshot") {
      action.mutable_screenshot();
    } else if (first == "zoom") {
      ReadRegion(*action.mutable_zoom()->mutable_region());
    } else {
      return false;
    }
    return true;
  }

  bool ReadDesktop(const std::string& verb, v1::Action& action) {
    if (verb == "launch") {
      const absl::StatusOr<v1::Launch> launch = ParseLaunch(words_.Next("a command"));
      words_.Note(launch.status());
      if (launch.ok()) *action.mutable_launch() = *launch;
    } else if (verb == "shell") {
      action.mutable_shell()->set_command(words_.Next("a command"));
    } else if (verb == "clipboard") {
      action.mutable_read_clipboard();
    } else if (verb == "set-clipboard") {
      action.mutable_write_clipboard()->set_text(words_.Next("a text"));
    } else if (verb == "paste" || verb == "paste-text") {
      v1::Paste& paste = *action.mutable_paste();
      if (verb == "paste-text") paste.set_text(words_.Next("a text"));
      if (words_.Skip("with")) AddChord(words_.Next("keys such as ctrl+v"), *paste.mutable_keys());
    } else {
      return false;
    }
    return true;
  }

  bool ReadLook(const std::string& verb, v1::Action& action) {
    if (verb != "observe") return false;
    v1::Observe& observe = *action.mutable_observe();
    observe.set_words(words_.Skip("words"));
    if (words_.Skip("grid")) {
      const auto [rows, columns] = words_.Pair('x', "rows and columns such as 4x6");
      observe.mutable_grid()->set_rows(rows);
      observe.mutable_grid()->set_columns(columns);
    }
    if (words_.Skip("words")) observe.set_words(true);
    return true;
  }

  bool ReadNavigation(const std::string& verb, v1::BrowserAction& action) {
    static const std::map<std::string, v1::Destination> kPlaces = {
        {"back", v1::DESTINATION_BACK},
        {"forward", v1::DESTINATION_FORWARD},
        {"reload", v1::DESTINATION_RELOAD},
        {"entry", v1::DESTINATION_ENTRY}};
    if (const auto place = kPlaces.find(verb); place != kPlaces.end()) {
      action.mutable_navigate()->set_to(place->second);
    } else if (verb == "goto") {
      action.mutable_navigate()->set_url(words_.Next("a URL or a path"));
    } else if (verb == "tabs") {
      action.mutable_list_tabs();
    } else if (verb == "new-tab") {
      action.mutable_new_tab();
    } else if (verb == "switch-tab") {
      action.mutable_switch_tab();
      action.set_tab_id(words_.Next("a tab such as tab_1"));
    } else if (verb == "close-tab") {
      action.mutable_close_tab();
      action.set_tab_id(words_.Next("a tab such as tab_1"));
    } else {
      return false;
    }
    return true;
  }

  bool ReadPageInput(const std::string& verb, v1::BrowserAction& action) {
    if (verb == "fill") {
      *action.mutable_fill()->mutable_target() = ReadTarget();
      action.mutable_fill()->set_value(words_.Next("a value"));
    } else if (verb == "clear") {
      *action.mutable_fill()->mutable_target() = ReadTarget();
    } else if (verb == "scroll-to") {
      *action.mutable_scroll_to()->mutable_target() = ReadTarget();
    } else if (verb == "accept" || verb == "dismiss" || verb == "answer") {
      action.mutable_answer_dialog()->set_accept(verb != "dismiss");
      if (verb == "answer") action.mutable_answer_dialog()->set_text(words_.Next("a text"));
    } else if (verb == "upload") {
      *action.mutable_upload()->mutable_target() = ReadTarget();
      action.mutable_upload()->add_paths(words_.Next("a file of the desktop's"));
    } else if (verb == "script") {
      action.mutable_run_script()->set_source(words_.Next("JavaScript"));
    } else {
      return false;
    }
    return true;
  }

  bool ReadReading(const std::string& verb, v1::BrowserAction& action) {
    if (verb == "tree" || verb == "interactive") {
      action.mutable_read_page()->set_interactive_only(verb == "interactive");
      ReadExtent(*action.mutable_read_page());
    } else if (verb == "text" || verb == "html") {
      ReadExtent(verb == "text" ? *action.mutable_read_text() : *action.mutable_read_html());
    } else if (verb == "console" || verb == "network") {
      ReadExtent(verb == "console" ? *action.mutable_read_console()
                                   : *action.mutable_read_network());
    } else if (verb == "find") {
      action.mutable_find()->set_query(words_.Next("words such as 'search button'"));
    } else if (verb == "full-screenshot") {
      action.mutable_screenshot()->set_full_page(true);
    } else {
      return false;
    }
    return true;
  }

  template <typename Reading>
  void ReadExtent(Reading& reading) {
    if constexpr (!std::is_same_v<Reading, v1::ReadLog>) {
      if (words_.Skip("in")) *reading.mutable_root() = ReadTarget();
    }
    if (words_.Skip("from")) reading.set_offset(words_.Count("an offset"));
  }

  // Returns where its modifiers go, or null if the verb is of another kind.
  template <typename AnyAction>
  Names* ReadPointer(const std::string& verb, AnyAction& action) {
    static const std::map<std::string, std::pair<v1::Button, int>> kClicks = {
        {"click", {v1::BUTTON_LEFT, 1}},
        {"double-click", {v1::BUTTON_LEFT, 2}},
        {"triple-click", {v1::BUTTON_LEFT, 3}},
        {"right-click", {v1::BUTTON_RIGHT, 1}},
        {"middle-click", {v1::BUTTON_MIDDLE, 1}}};
    if (const auto kind = kClicks.find(verb); kind != kClicks.end()) {
      v1::Click& click = *action.mutable_click();
      click.set_button(kind->second.first);
      click.set_count(kind->second.second);
      *click.mutable_target() = ReadTarget();
      return click.mutable_modifiers();
    }
    if (verb == "drag") {
      *action.mutable_drag()->add_path() = ReadTarget();
      *action.mutable_drag()->add_path() = ReadTarget();
      return action.mutable_drag()->mutable_modifiers();
    }
    if (verb != "scroll") return nullptr;
    ReadScroll(*action.mutable_scroll());
    return action.mutable_scroll()->mutable_modifiers();
  }

  void ReadScroll(v1::Scroll& scroll) {
    *scroll.mutable_target() = ReadTarget();
    const std::string way = words_.Next("up, down, left or right");
    const bool vertical = way == "up" || way == "down";
    words_.Require(vertical || way == "left" || way == "right");
    int notches = words_.Count("a number of notches");
    if (way == "up" || way == "left") notches = -notches;
    vertical ? scroll.set_down(notches) : scroll.set_right(notches);
  }

  void ReadRegion(v1::Region& region) {
    const auto [x, y] = words_.Pair(',', "a point such as 640,400");
    const auto [width, height] = words_.Pair('x', "a size such as 400x300");
    region.set_x(x);
    region.set_y(y);
    region.set_width(width);
    region.set_height(height);
  }

  v1::Target ReadTarget() {
    const std::optional<v1::Target> target = ParseTarget(
        words_.Next(surface_ == Surface::kPage ? "a selector, a ref or a point such as 640,400"
                                               : "text=WORDS, cell=B3 or a point such as 640,400"),
        surface_);
    words_.Require(target.has_value());
    return target.value_or(v1::Target());
  }

  void AddChord(const std::string& chord, Names& into) {
    const absl::StatusOr<std::vector<std::string>> names = keys::SplitChord(chord);
    words_.Note(names.status());
    if (names.ok()) into.Add(names->begin(), names->end());
  }

  WordReader words_;
  Surface surface_ = Surface::kDesktop;
  // Whether the last action is a preview, which takes all that follow.
  bool previews_ = false;
};

}  // namespace

absl::StatusOr<std::vector<v1::Action>> ParseActions(const std::vector<std::string>& words) {
  return ActionReader(words).ReadAll();
}

}  // namespace steadyhand::cli
