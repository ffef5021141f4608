#include "services/planner/toolsets/computer_members.h"

#include <map>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/lib/base/text.h"
#include "services/lib/keys/keys.h"
#include "services/lib/session/time.h"

namespace steadyhand::planner {
namespace {

constexpr double kMaxSeconds = 300;
constexpr int kMaxRepeat = 100;
constexpr int kMaxNotches = 1000;

// Reads one member's input into actions.
class Reader {
 public:
  Reader(ToolInput& input, Axis x, Axis y) : input_(input), x_(x), y_(y) {}

  template <v1::Button kButton, int kCount>
  void Click() {
    v1::Click& click = *Add().mutable_click();
    click.set_button(kButton);
    click.set_count(kCount);
    if (input_.Has("coordinate")) *click.mutable_target() = Target("coordinate");
    ReadModifiers(*click.mutable_modifiers());
  }

  void Drag() {
    v1::Drag& drag = *Add().mutable_drag();
    drag.set_button(v1::BUTTON_LEFT);
    *drag.add_path() = Target("start_coordinate");
    *drag.add_path() = Target("coordinate");
    ReadModifiers(*drag.mutable_modifiers());
  }

  void Move() { *Add().mutable_move()->mutable_target() = Target("coordinate"); }

  void ButtonDown() {
    if (input_.Has("coordinate")) Move();
    Add().mutable_button_down()->set_button(v1::BUTTON_LEFT);
  }

  void ButtonUp() {
    if (input_.Has("coordinate")) Move();
    Add().mutable_button_up()->set_button(v1::BUTTON_LEFT);
  }

  void Scroll() {
    v1::Scroll& scroll = *Add().mutable_scroll();
    const std::string direction = input_.Text("scroll_direction");
    const int notches = input_.Integer("scroll_amount", 1, kMaxNotches);
    if (direction == "up" || direction == "down") {
      scroll.set_down(direction == "down" ? notches : -notches);
    } else if (direction == "left" || direction == "right") {
      scroll.set_right(direction == "right" ? notches : -notches);
    } else {
      input_.Reject("`scroll_direction` must be up, down, left or right, but is " +
                    Quote(Abbreviate(direction, 80)));
    }
    if (input_.Has("coordinate")) *scroll.mutable_target() = Target("coordinate");
    ReadModifiers(*scroll.mutable_modifiers());
  }

  void Type() {
    const std::string text = input_.Text("text");
    if (text.empty()) input_.Reject("`text` is empty");
    Add().mutable_type_text()->set_text(text);
  }

  void Key() {
    v1::PressKeys& press = *Add().mutable_press_keys();
    ReadChord(input_.Text("text"), *press.mutable_keys());
    if (input_.Has("repeat")) press.set_repeat(input_.Integer("repeat", 1, kMaxRepeat));
  }

  void HoldKey() {
    v1::PressKeys& press = *Add().mutable_press_keys();
    ReadChord(input_.Text("text"), *press.mutable_keys());
    *press.mutable_hold() = Duration();
  }

  void Wait() { *Add().mutable_wait()->mutable_duration() = Duration(); }
  void Screenshot() { Add().mutable_screenshot(); }
  void CursorPosition() { Add().mutable_cursor_position(); }

  void Zoom() {
    const std::vector<int> edges = input_.Integers("region", 4, "[x0, y0, x1, y1]");
    if (edges[0] < 0 || edges[0] >= edges[2] || edges[2] > x_.picture || edges[1] < 0 ||
        edges[1] >= edges[3] || edges[3] > y_.picture) {
      input_.Reject(absl::StrFormat("`region` needs 0 <= x0 < x1 <= %d and 0 <= y0 < y1 <= %d",
                                    x_.picture, y_.picture));
      return;
    }
    v1::Region& region = *Add().mutable_zoom()->mutable_region();
    region.set_x(x_.ToScreen(edges[0]));
    region.set_y(y_.ToScreen(edges[1]));
    region.set_width(x_.ToScreen(edges[2]) - region.x());
    region.set_height(y_.ToScreen(edges[3]) - region.y());
  }

  std::vector<v1::Action> TakeActions() { return std::move(actions_); }

 private:
  using Keys = google::protobuf::RepeatedPtrField<std::string>;

  v1::Action& Add() { return actions_.emplace_back(); }

  google::protobuf::Duration Duration() {
    return ToProto(absl::Seconds(input_.Number("duration", 0, kMaxSeconds)));
  }

  v1::Target Target(const char* key) {
    const std::vector<int> point = input_.Integers(key, 2, "[x, y], pixels of the screenshot,");
    v1::Target target;
    if (point[0] < 0 || point[0] >= x_.picture || point[1] < 0 || point[1] >= y_.picture) {
      input_.Reject(absl::StrFormat(
          "(%d, %d) is off the %dx%d screen: choose x in 0..%d and y in 0..%d", point[0], point[1],
          x_.picture, y_.picture, x_.picture - 1, y_.picture - 1));
      return target;
    }
    target.mutable_point()->set_x(x_.ToScreen(point[0]));
    target.mutable_point()->set_y(y_.ToScreen(point[1]));
    return target;
  }

  void ReadChord(const std::string& chord, Keys& into) {
    const absl::StatusOr<std::vector<std::string>> names = keys::SplitChord(chord);
    if (names.ok()) {
      into.Add(names->begin(), names->end());
    } else {
      input_.Reject(names.status().message());
    }
  }

  // Models that learnt the older tool may write `key` for `text`.
  void ReadModifiers(Keys& into) {
    const char* field = input_.Has("text") ? "text" : "key";
    if (!input_.Has(field)) return;
    if (const std::string chord = input_.Text(field); !chord.empty()) ReadChord(chord, into);
  }

  ToolInput& input_;
  const Axis x_;
  const Axis y_;
  std::vector<v1::Action> actions_;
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

std::vector<v1::Action> ParseComputerMember(const std::string& member, ToolInput& input, Axis x,
                                            Axis y) {
  Reader reader(input, x, y);
  (reader.*Members().at(member))();
  return reader.TakeActions();
}

}  // namespace steadyhand::planner
