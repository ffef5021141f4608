// Reads the input of the browser's tools into actions.

#include <map>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/json/json.h"
#include "services/lib/session/time.h"
#include "services/planner/toolsets/browser_members.h"

namespace steadyhand::planner {
namespace {

constexpr double kLongestBrowserPause = 30;
constexpr int kMostKeyPresses = 100;

// Pointer and keyboard actions are written as the desktop's, and then moved into the browser.
v1::Action InBrowser(v1::Action action) {
  if (action.has_browser()) return action;
  v1::Action moved;
  v1::BrowserAction& browser = *moved.mutable_browser();
  if (action.has_click()) *browser.mutable_click() = action.click();
  if (action.has_move()) *browser.mutable_move() = action.move();
  if (action.has_button_down()) *browser.mutable_button_down() = action.button_down();
  if (action.has_button_up()) *browser.mutable_button_up() = action.button_up();
  if (action.has_drag()) *browser.mutable_drag() = action.drag();
  if (action.has_scroll()) *browser.mutable_scroll() = action.scroll();
  if (action.has_press_keys()) *browser.mutable_press_keys() = action.press_keys();
  if (action.has_type_text()) *browser.mutable_type_text() = action.type_text();
  if (action.has_wait()) *browser.mutable_wait() = action.wait();
  if (action.has_zoom()) *browser.mutable_zoom() = action.zoom();
  return moved;
}

class BrowserReader {
 public:
  BrowserReader(ToolInput& input, const Space& space) : input_(input), out_(input, space) {}

  void Navigate() {
    static const std::map<std::string, v1::Destination> kNamed = {
        {"back", v1::DESTINATION_BACK},
        {"forward", v1::DESTINATION_FORWARD},
        {"reload", v1::DESTINATION_RELOAD},
        {"entry", v1::DESTINATION_ENTRY}};
    const std::string url = input_.Text("url");
    v1::Navigate& navigate = *Add().mutable_navigate();
    if (const auto named = kNamed.find(url); named != kNamed.end()) {
      navigate.set_to(named->second);
    } else {
      navigate.set_url(url);
    }
  }

  void Screenshot() { Add().mutable_screenshot()->set_full_page(input_.Flag("full_page")); }
  void Zoom() { out_.Zoom("region"); }

  template <v1::Button kButton, int kCount>
  void Click() {
    const v1::Target target = Target();
    std::vector<std::string> chords;
    if (input_.Has("modifiers")) chords = input_.Texts("modifiers");
    std::erase(chords, "");
    out_.Click(target, kButton, kCount, out_.KeysOf(chords));
  }

  void Move() { out_.Move(Target()); }
  void ButtonDown() { out_.SetButton(Target(), true); }
  void ButtonUp() { out_.SetButton(Target(), false); }
  void Drag() { out_.Drag({Target("from"), Target()}); }

  void Scroll() {
    const int notches = input_.Has("scroll_amount") ? input_.Integer("scroll_amount", 1, 10) : 3;
    out_.ScrollTowards(Target(), "scroll_direction", notches);
  }

  void ScrollTo() { *Add().mutable_scroll_to()->mutable_target() = Target(); }
  void Type() { out_.Type(input_.Text("text")); }

  void Key() {
    const std::vector<std::string> chords =
        absl::StrSplit(input_.Text("text"), ' ', absl::SkipEmpty());
    const int repeat = input_.Has("repeat") ? input_.Integer("repeat", 1, kMostKeyPresses) : 1;
    if (chords.size() <= 1) return out_.Press(out_.KeysOf(chords)).set_repeat(repeat);
    if (std::ssize(chords) * repeat > kMostKeyPresses) {
      return input_.Reject(absl::StrCat("one call may press at most ", kMostKeyPresses, " chords"));
    }
    for (int round = 0; round < repeat; ++round) {
      for (const std::string& chord : chords) out_.Press(out_.KeysOf({chord}));
    }
  }

  void HoldKey() {
    v1::PressKeys& press = out_.Press(out_.KeysOf({input_.Text("text")}));
    *press.mutable_hold() = ToProto(absl::Seconds(Seconds()));
  }

  void Wait() { out_.Wait(Seconds()); }

  void ReadPage() {
    v1::ReadPage& read = ReadTree();
    if (input_.Has("ref")) read.mutable_root()->set_ref(input_.Text("ref"));
  }

  void Find() { Add().mutable_find()->set_query(input_.Text("query")); }
  void ReadText() { Add().mutable_read_text(); }

  void Fill() {
    v1::Fill& fill = *Add().mutable_fill();
    *fill.mutable_target() = Target();
    const Json& value = input_.Read("value");
    fill.set_value(value.is_number() || value.is_boolean() ? value.dump() : input_.Text("value"));
  }

  void NewTab() { Add().mutable_new_tab(); }
  void ListTabs() { Add().mutable_list_tabs(); }
  void SwitchTab() { Named().mutable_switch_tab(); }
  void CloseTab() { Named().mutable_close_tab(); }
  void RunScript() { Add().mutable_run_script()->set_source(input_.Text("text")); }

  void Upload() {
    if (!input_.Read("document_ids").empty()) {
      input_.Reject("there are no documents here: name files on the computer in `paths`");
    }
    v1::Upload& upload = *Add().mutable_upload();
    *upload.mutable_target() = Target();
    for (const std::string& path : input_.Texts("paths")) upload.add_paths(path);
  }

  void ReadConsole() { Add().mutable_read_console(); }
  void ReadNetwork() { Add().mutable_read_network(); }

  void Read() {
    const std::string what = input_.Text("what");
    const int offset = input_.Has("offset") ? input_.Integer("offset", 0, INT32_MAX) : 0;
    const auto go_on = [&](auto& read) {
      read.set_offset(offset);
      if (input_.Has("target")) *read.mutable_root() = Target();
    };
    if (what == "text") return go_on(*Add().mutable_read_text());
    if (what == "html") return go_on(*Add().mutable_read_html());
    if (what == "tree") return go_on(ReadTree());
    if (what == "console") return Add().mutable_read_console()->set_offset(offset);
    if (what == "network") return Add().mutable_read_network()->set_offset(offset);
    input_.Reject("`what` must be text, html, tree, console or network");
  }

  void AnswerDialog() {
    if (!input_.Has("accept")) input_.Reject("`accept` must be true or false, but is missing");
    v1::AnswerDialog& answer = *Add().mutable_answer_dialog();
    answer.set_accept(input_.Flag("accept"));
    if (input_.Has("text")) answer.set_text(input_.Text("text"));
  }

  std::vector<v1::Action> TakeActions() {
    const std::string tab = input_.Has("tab_id") ? input_.Text("tab_id") : "";
    std::vector<v1::Action> actions = out_.Take();
    for (v1::Action& action : actions) {
      action = InBrowser(std::move(action));
      action.mutable_browser()->set_tab_id(tab);
    }
    return actions;
  }

 private:
  v1::BrowserAction& Add() { return *out_.Add().mutable_browser(); }

  // For an action that must not fall on the active tab by default.
  v1::BrowserAction& Named() {
    if (input_.Text("tab_id").empty()) input_.Reject("`tab_id` is empty");
    return Add();
  }

  double Seconds() { return input_.Number("duration", 0, kLongestBrowserPause); }

  v1::ReadPage& ReadTree() {
    v1::ReadPage& read = *Add().mutable_read_page();
    const std::string filter = input_.Has("filter") ? input_.Text("filter") : "all";
    if (filter != "all" && filter != "interactive") {
      input_.Reject("`filter` must be interactive or all");
    }
    read.set_interactive_only(filter == "interactive");
    if (input_.Has("depth")) read.set_depth(input_.Integer("depth", 1, 1000));
    return read;
  }

  v1::Target Target(const char* key = "target") {
    absl::StatusOr<ToolInput> place = ToolInput::Parse(input_.Read(key).dump());
    v1::Target target;
    if (!place.ok()) {
      input_.Reject(
          absl::StrCat("`", key, "` must be an object with a ref, a selector, or x and y"));
      return target;
    }
    // The other fields say as much.
    place->Read("type");
    if (place->Has("ref")) {
      target.set_ref(place->Text("ref"));
    } else if (place->Has("selector")) {
      target.set_selector(place->Text("selector"));
      if (place->Has("match")) target.set_match(place->Integer("match", 1, INT32_MAX));
    } else {
      const double x = place->Number("x", 0, INT32_MAX);
      target = out_.At(x, place->Number("y", 0, INT32_MAX));
    }
    if (const absl::Status read = place->Finish(); !read.ok()) {
      input_.Reject(absl::StrCat("in `", key, "`: ", read.message()));
    }
    return target;
  }

  ToolInput& input_;
  ActionWriter out_;
};

void AddRoot(Json& input, const v1::Target& root) {
  if (root.has_ref()) input["target"] = {{"ref", root.ref()}};
  if (root.has_selector()) input["target"] = {{"selector", root.selector()}};
  if (root.match() != 0) input["target"]["match"] = root.match();
}

}  // namespace

std::vector<v1::Action> ParseBrowserMember(absl::string_view name, ToolInput& input,
                                           const Space& space) {
  using R = BrowserReader;
  static const std::map<absl::string_view, void (R::*)()> kReaders = {
      {"navigate", &R::Navigate},
      {"screenshot", &R::Screenshot},
      {"zoom", &R::Zoom},
      {"left_click", &R::Click<v1::BUTTON_LEFT, 1>},
      {"right_click", &R::Click<v1::BUTTON_RIGHT, 1>},
      {"middle_click", &R::Click<v1::BUTTON_MIDDLE, 1>},
      {"double_click", &R::Click<v1::BUTTON_LEFT, 2>},
      {"triple_click", &R::Click<v1::BUTTON_LEFT, 3>},
      {"hover", &R::Move},
      {"mouse_move", &R::Move},
      {"left_mouse_down", &R::ButtonDown},
      {"left_mouse_up", &R::ButtonUp},
      {"left_click_drag", &R::Drag},
      {"scroll", &R::Scroll},
      {"scroll_to", &R::ScrollTo},
      {"type", &R::Type},
      {"key", &R::Key},
      {"hold_key", &R::HoldKey},
      {"wait", &R::Wait},
      {"read_page", &R::ReadPage},
      {"find", &R::Find},
      {"get_page_text", &R::ReadText},
      {"form_input", &R::Fill},
      {"new_tab", &R::NewTab},
      {"list_tabs", &R::ListTabs},
      {"switch_tab", &R::SwitchTab},
      {"close_tab", &R::CloseTab},
      {"javascript_exec", &R::RunScript},
      {"file_upload", &R::Upload},
      {"read_console", &R::ReadConsole},
      {"read_network", &R::ReadNetwork},
      {"read", &R::Read},
      {"answer_dialog", &R::AnswerDialog},
  };
  R reader(input, space);
  (reader.*kReaders.at(name))();
  return reader.TakeActions();
}

std::string InputToReadOn(const v1::BrowserAction& action, int64_t offset) {
  Json input = {{"what", "text"}, {"offset", offset}};
  if (action.has_read_html()) input["what"] = "html";
  if (action.has_read_console()) input["what"] = "console";
  if (action.has_read_network()) input["what"] = "network";
  if (action.has_read_page()) {
    input["what"] = "tree";
    if (action.read_page().interactive_only()) input["filter"] = "interactive";
    if (action.read_page().depth() != 0) input["depth"] = action.read_page().depth();
  }
  for (const v1::Target* root :
       {&action.read_text().root(), &action.read_html().root(), &action.read_page().root()}) {
    AddRoot(input, *root);
  }
  if (!action.tab_id().empty()) input["tab_id"] = action.tab_id();
  return input.dump();
}

}  // namespace steadyhand::planner
