#include "services/planner/toolsets/action_writer.h"

#include <cmath>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/lib/base/text.h"
#include "services/lib/keys/keys.h"
#include "services/lib/session/time.h"

namespace steadyhand::planner {

v1::Target ActionWriter::At(double x, double y) {
  const int most_x = space_.x.picture - (space_.is_grid ? 0 : 1);
  const int most_y = space_.y.picture - (space_.is_grid ? 0 : 1);
  v1::Target target;
  if (x < 0 || x > most_x || y < 0 || y > most_y) {
    input_.Reject(
        absl::StrFormat("(%.9g, %.9g) is off the %dx%d screen: choose x in 0..%d and y in 0..%d", x,
                        y, space_.x.picture, space_.y.picture, most_x, most_y));
    return target;
  }
  const auto pixel = [&](const Axis& axis, double position) {
    return std::min(space_.is_grid ? static_cast<int>(position * axis.screen / axis.picture)
                                   : axis.ToScreen(static_cast<int>(std::lround(position))),
                    axis.screen - 1);
  };
  target.mutable_point()->set_x(pixel(space_.x, x));
  target.mutable_point()->set_y(pixel(space_.y, y));
  return target;
}

ActionWriter::Keys ActionWriter::KeysOf(const std::vector<std::string>& chords) {
  Keys all;
  for (const std::string& chord : chords) {
    const absl::StatusOr<Keys> names = keys::SplitChord(chord);
    if (names.ok()) {
      all.insert(all.end(), names->begin(), names->end());
    } else {
      input_.Reject(names.status().message());
    }
  }
  return all;
}

void ActionWriter::Click(const Place& place, v1::Button button, int count, const Keys& modifiers) {
  v1::Click& click = *Add().mutable_click();
  click.set_button(button);
  click.set_count(count);
  if (place) *click.mutable_target() = *place;
  click.mutable_modifiers()->Add(modifiers.begin(), modifiers.end());
}

void ActionWriter::Scroll(const Place& place, int right, int down, const Keys& modifiers) {
  v1::Scroll& scroll = *Add().mutable_scroll();
  scroll.set_right(right);
  scroll.set_down(down);
  if (place) *scroll.mutable_target() = *place;
  scroll.mutable_modifiers()->Add(modifiers.begin(), modifiers.end());
}

void ActionWriter::ScrollTowards(const Place& place, const char* field, int notches,
                                 const Keys& modifiers) {
  const std::string direction = input_.Text(field);
  if (direction == "up" || direction == "down") {
    Scroll(place, 0, direction == "down" ? notches : -notches, modifiers);
  } else if (direction == "left" || direction == "right") {
    Scroll(place, direction == "right" ? notches : -notches, 0, modifiers);
  } else {
    input_.Reject(absl::StrCat("`", field, "` must be up, down, left or right, but is ",
                               Quote(Abbreviate(direction, 80))));
  }
}

void ActionWriter::SetButton(const Place& place, bool down) {
  if (place) Move(*place);
  if (down) {
    Add().mutable_button_down()->set_button(v1::BUTTON_LEFT);
  } else {
    Add().mutable_button_up()->set_button(v1::BUTTON_LEFT);
  }
}

void ActionWriter::Move(const v1::Target& target) {
  *Add().mutable_move()->mutable_target() = target;
}

void ActionWriter::Drag(const std::vector<v1::Target>& path, const Keys& modifiers) {
  v1::Drag& drag = *Add().mutable_drag();
  drag.set_button(v1::BUTTON_LEFT);
  drag.mutable_path()->Add(path.begin(), path.end());
  drag.mutable_modifiers()->Add(modifiers.begin(), modifiers.end());
}

void ActionWriter::Type(const std::string& text) {
  if (text.empty()) input_.Reject("`text` is empty");
  Add().mutable_type_text()->set_text(text);
}

v1::PressKeys& ActionWriter::Press(const Keys& keys) {
  if (keys.empty()) input_.Reject("no key is named");
  v1::PressKeys& press = *Add().mutable_press_keys();
  press.mutable_keys()->Add(keys.begin(), keys.end());
  return press;
}

void ActionWriter::SetKeys(const Keys& keys, bool down) {
  if (keys.empty()) return;
  v1::Action& action = Add();
  (down ? action.mutable_key_down()->mutable_keys() : action.mutable_key_up()->mutable_keys())
      ->Add(keys.begin(), keys.end());
}

void ActionWriter::Wait(double seconds) {
  *Add().mutable_wait()->mutable_duration() = ToProto(absl::Seconds(seconds));
}

void ActionWriter::Zoom(const char* field) {
  const auto& [x, y, is_grid] = space_;
  const std::vector<int> edges = input_.Integers(field, 4, "[x0, y0, x1, y1]");
  if (edges[0] < 0 || edges[0] >= edges[2] || edges[2] > x.picture || edges[1] < 0 ||
      edges[1] >= edges[3] || edges[3] > y.picture) {
    return input_.Reject(absl::StrFormat("`%s` needs 0 <= x0 < x1 <= %d and 0 <= y0 < y1 <= %d",
                                         field, x.picture, y.picture));
  }
  v1::Region& region = *Add().mutable_zoom()->mutable_region();
  region.set_x(x.ToScreen(edges[0]));
  region.set_y(y.ToScreen(edges[1]));
  region.set_width(x.ToScreen(edges[2]) - region.x());
  region.set_height(y.ToScreen(edges[3]) - region.y());
}

int ActionWriter::NotchesFor(double pixels) {
  if (pixels == 0) return 0;
  const double notches = std::clamp<double>(std::round(std::abs(pixels) / 100), 1, kMaxNotches);
  return static_cast<int>(std::copysign(notches, pixels));
}

}  // namespace steadyhand::planner
