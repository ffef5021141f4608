#include "services/planner/toolsets/computer_members.h"

#include <map>

#include "services/lib/session/time.h"

namespace steadyhand::planner {
namespace {

constexpr int kMaxRepeat = 100;

// Reads one member's input into actions.
class Reader {
 public:
  Reader(ToolInput& input, const Space& space) : input_(input), out_(input, space) {}

  template <v1::Button kButton, int kCount>
  void Click() {
    const ActionWriter::Place place = OptionalTarget();
    out_.Click(place, kButton, kCount, Modifiers());
  }

  void Drag() {
    const std::vector<v1::Target> path = {Target("start_coordinate"), Target("coordinate")};
    out_.Drag(path, Modifiers());
  }

  void Move() { out_.Move(Target("coordinate")); }
  void ButtonDown() { out_.SetButton(OptionalTarget(), true); }
  void ButtonUp() { out_.SetButton(OptionalTarget(), false); }

  void Scroll() {
    const int notches = input_.Integer("scroll_amount", 1, ActionWriter::kMaxNotches);
    const ActionWriter::Place place = OptionalTarget();
    out_.ScrollTowards(place, "scroll_direction", notches, Modifiers());
  }

  void Type() { out_.Type(input_.Text("text")); }

  void Key() {
    v1::PressKeys& press = out_.Press(out_.KeysOf({input_.Text("text")}));
    if (input_.Has("repeat")) press.set_repeat(input_.Integer("repeat", 1, kMaxRepeat));
  }

  void HoldKey() {
    v1::PressKeys& press = out_.Press(out_.KeysOf({input_.Text("text")}));
    *press.mutable_hold() = ToProto(absl::Seconds(Seconds()));
  }

  void Wait() { out_.Wait(Seconds()); }
  void Screenshot() { out_.Add().mutable_screenshot(); }
  void CursorPosition() { out_.Add().mutable_cursor_position(); }

  void Zoom() { out_.Zoom("region"); }

  std::vector<v1::Action> TakeActions() { return out_.Take(); }

 private:
  double Seconds() { return input_.Number("duration", 0, ActionWriter::kMaxSeconds); }

  v1::Target Target(const char* key) {
    const std::vector<int> point = input_.Integers(key, 2, "[x, y], pixels of the screenshot,");
    return out_.At(point[0], point[1]);
  }

  ActionWriter::Place OptionalTarget() {
    return input_.Has("coordinate") ? ActionWriter::Place(Target("coordinate")) : std::nullopt;
  }

  // Models that learnt the older tool may write `key` for `text`.
  ActionWriter::Keys Modifiers() {
    const char* field = input_.Has("text") ? "text" : "key";
    const std::string chord = input_.Has(field) ? input_.Text(field) : "";
    return chord.empty() ? ActionWriter::Keys() : out_.KeysOf({chord});
  }

  ToolInput& input_;
  ActionWriter out_;
};

const std::map<std::string, void (Reader::*)()>& Members() {
  static const std::map<std::string, void (Reader::*)()> kMembers = {
      {"screenshot", &Reader::Screenshot},
      {"zoom", &Reader::Zoom},
      {"left_click", &Reader::Click<v1::BUTTON_LEFT, 1>},
      {"right_click", &Reader::Click<v1::BUTTON_RIGHT, 1>},
      {"middle_click", &Reader::Click<v1::BUTTON_MIDDLE, 1>},
      {"double_click", &Reader::Click<v1::BUTTON_LEFT, 2>},
      {"triple_click", &Reader::Click<v1::BUTTON_LEFT, 3>},
      {"left_click_drag", &Reader::Drag},
      {"mouse_move", &Reader::Move},
      {"left_mouse_down", &Reader::ButtonDown},
      {"left_mouse_up", &Reader::ButtonUp},
      {"cursor_position", &Reader::CursorPosition},
      {"scroll", &Reader::Scroll},
      {"type", &Reader::Type},
      {"key", &Reader::Key},
      {"hold_key", &Reader::HoldKey},
      {"wait", &Reader::Wait},
  };
  return kMembers;
}

}  // namespace

std::vector<std::string> ComputerMembers() {
  std::vector<std::string> names;
  for (const auto& [name, read] : Members()) names.push_back(name);
  return names;
}

std::string MemberFor(const v1::Action& action) {
  static const std::map<int, std::string> kByKind = {
      {v1::Action::kMove, "mouse_move"},
      {v1::Action::kButtonDown, "left_mouse_down"},
      {v1::Action::kButtonUp, "left_mouse_up"},
      {v1::Action::kDrag, "left_click_drag"},
      {v1::Action::kScroll, "scroll"},
      {v1::Action::kPressKeys, "key"},
      {v1::Action::kKeyDown, "hold_key"},
      {v1::Action::kTypeText, "type"},
      {v1::Action::kWait, "wait"},
      {v1::Action::kScreenshot, "screenshot"},
  };
  if (const auto member = kByKind.find(action.kind_case()); member != kByKind.end()) {
    return member->second;
  }
  const v1::Click& click = action.click();
  if (click.count() > 1) return click.count() == 2 ? "double_click" : "triple_click";
  if (click.button() == v1::BUTTON_RIGHT) return "right_click";
  if (click.button() == v1::BUTTON_MIDDLE) return "middle_click";
  return click.button() == v1::BUTTON_LEFT ? "left_click" : "";
}

std::vector<v1::Action> ParseComputerMember(const std::string& member, ToolInput& input,
                                            const Space& space) {
  Reader reader(input, space);
  (reader.*Members().at(member))();
  return reader.TakeActions();
}

}  // namespace steadyhand::planner
