#include "services/executor/input/gesture.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <absl/strings/str_format.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/time.h"

namespace steadyhand::executor::gesture {
namespace {

constexpr int kMaxClicks = 3;
constexpr int kMaxKeys = 8;
constexpr int kMaxRepeats = 100;
constexpr int kMaxPathPoints = 256;
constexpr int kMaxNotches = 1000;
constexpr size_t kMaxCharacters = 100'000;
constexpr absl::Duration kLongestWait = absl::Seconds(300);

using Names = google::protobuf::RepeatedPtrField<std::string>;

absl::Status CheckRange(absl::string_view what, int value, int least, int most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s is %d. Choose %d to %d.", what, value, least, most));
}

absl::Status CheckDuration(absl::string_view what, absl::Duration duration) {
  if (duration >= absl::ZeroDuration() && duration <= kLongestWait) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat("%s is %g s. Choose 0 to %g s.", what,
                                                    absl::ToDoubleSeconds(duration),
                                                    absl::ToDoubleSeconds(kLongestWait)));
}

absl::StatusOr<Point> ParseTarget(absl::string_view verb, const v1::Target& target,
                                  image::Size screen) {
  if (target.has_ref() || target.has_selector()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "cannot %s a ref or a selector, which are for the browser's actions. Give a point, a cell "
        "or a text.",
        verb));
  }
  if (!target.has_point()) {
    return absl::InvalidArgumentError(
        absl::StrFormat("cannot %s a target without a point. Give x and y.", verb));
  }
  const Point point = {target.point().x(), target.point().y()};
  if (point.x >= 0 && point.x < screen.width && point.y >= 0 && point.y < screen.height)
    return point;
  return absl::InvalidArgumentError(absl::StrFormat(
      "cannot %s (%d, %d) on a %dx%d screen. Choose x in 0..%d and y in 0..%d.", verb, point.x,
      point.y, screen.width, screen.height, screen.width - 1, screen.height - 1));
}

absl::StatusOr<Button> ParseButton(v1::Button button) {
  switch (button) {
    case v1::BUTTON_UNSPECIFIED:
    case v1::BUTTON_LEFT:
      return Button::kLeft;
    case v1::BUTTON_RIGHT:
      return Button::kRight;
    case v1::BUTTON_MIDDLE:
      return Button::kMiddle;
    case v1::BUTTON_BACK:
      return Button::kBack;
    case v1::BUTTON_FORWARD:
      return Button::kForward;
    default:
      return absl::InvalidArgumentError(absl::StrFormat(
          "unknown button %d. Choose left, right, middle, back or forward.", button));
  }
}

absl::StatusOr<Keys> ParseKeys(const Names& names, int least) {
  RETURN_IF_ERROR(CheckRange("the number of keys", names.size(), least, kMaxKeys));
  Keys parsed;
  for (const std::string& name : names) {
    ASSIGN_OR_RETURN(const keys::Keysym key, keys::ParseKey(name));
    if (std::ranges::count(parsed, key) > 0) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "the key %s is named twice. Keys go down together, so name each once.", Quote(name)));
    }
    parsed.push_back(key);
  }
  return parsed;
}

absl::StatusOr<Gesture> ParseClick(const v1::Click& action, image::Size screen) {
  Click click = {.count = action.count() == 0 ? 1 : action.count()};
  if (action.has_target()) {
    ASSIGN_OR_RETURN(click.point, ParseTarget("click", action.target(), screen));
  }
  ASSIGN_OR_RETURN(click.button, ParseButton(action.button()));
  RETURN_IF_ERROR(CheckRange("the number of clicks", click.count, 1, kMaxClicks));
  ASSIGN_OR_RETURN(click.modifiers, ParseKeys(action.modifiers(), 0));
  return click;
}

absl::StatusOr<Gesture> ParseMove(const v1::Move& action, image::Size screen) {
  ASSIGN_OR_RETURN(const Point point, ParseTarget("move to", action.target(), screen));
  return Move{point};
}

absl::StatusOr<Gesture> ParseSetButton(v1::Button named, Stroke stroke) {
  ASSIGN_OR_RETURN(const Button button, ParseButton(named));
  return SetButton{button, stroke};
}

absl::StatusOr<Gesture> ParseDrag(const v1::Drag& action, image::Size screen) {
  Drag drag;
  RETURN_IF_ERROR(
      CheckRange("the number of points in the drag's path", action.path_size(), 2, kMaxPathPoints));
  for (const v1::Target& target : action.path()) {
    ASSIGN_OR_RETURN(drag.path.emplace_back(), ParseTarget("drag through", target, screen));
  }
  ASSIGN_OR_RETURN(drag.button, ParseButton(action.button()));
  ASSIGN_OR_RETURN(drag.modifiers, ParseKeys(action.modifiers(), 0));
  return drag;
}

absl::StatusOr<Gesture> ParseScroll(const v1::Scroll& action, image::Size screen) {
  Scroll scroll = {.right = action.right(), .down = action.down()};
  if (action.has_target()) {
    ASSIGN_OR_RETURN(scroll.point, ParseTarget("scroll at", action.target(), screen));
  }
  for (const int notches : {scroll.right, scroll.down}) {
    RETURN_IF_ERROR(CheckRange("the number of notches", notches, -kMaxNotches, kMaxNotches));
  }
  ASSIGN_OR_RETURN(scroll.modifiers, ParseKeys(action.modifiers(), 0));
  return scroll;
}

absl::StatusOr<Gesture> ParseChord(const v1::PressKeys& action) {
  Chord chord = {.repeat = action.repeat() == 0 ? 1 : action.repeat(),
                 .hold = FromProto(action.hold())};
  ASSIGN_OR_RETURN(chord.keys, ParseKeys(action.keys(), 1));
  RETURN_IF_ERROR(CheckRange("the number of repeats", chord.repeat, 1, kMaxRepeats));
  RETURN_IF_ERROR(CheckDuration("the total time to hold the keys", chord.hold * chord.repeat));
  return chord;
}

absl::StatusOr<Gesture> ParsePaste(const v1::Paste& action) {
  v1::PressKeys chord;
  *chord.mutable_keys() = action.keys();
  if (action.keys().empty()) {
    chord.add_keys("ctrl");
    chord.add_keys("v");
  }
  return ParseChord(chord);
}

absl::StatusOr<Gesture> ParseSetKeys(const Names& names, Stroke stroke) {
  ASSIGN_OR_RETURN(Keys parsed, ParseKeys(names, 1));
  return SetKeys{std::move(parsed), stroke};
}

// The text may be a secret, so no error quotes it.
absl::StatusOr<Gesture> ParseText(absl::string_view bytes) {
  std::u32string text;
  while (!bytes.empty()) {
    if (absl::StartsWith(bytes, "\r\n")) bytes.remove_prefix(1);
    std::optional<char32_t> character = ConsumeCodePoint(bytes);
    if (!character) {
      return absl::InvalidArgumentError(
          absl::StrFormat("the text is not valid UTF-8 at character %d.", text.size() + 1));
    }
    if (character == U'\r') character = U'\n';
    if (!keys::KeysymForCharacter(*character)) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "character %d of the text, U+%04X, cannot be typed. Leave it out, or press a key such as "
          "Escape or BackSpace in an action of its own.",
          text.size() + 1, uint32_t{*character}));
    }
    if (text.size() == kMaxCharacters) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "the text has more than %d characters. Type it in parts.", kMaxCharacters));
    }
    text += *character;
  }
  return Text{std::move(text)};
}

absl::StatusOr<Gesture> ParseWait(const v1::Wait& action) {
  const Wait wait = {FromProto(action.duration())};
  RETURN_IF_ERROR(CheckDuration("the time to wait", wait.duration));
  return wait;
}

}  // namespace

absl::StatusOr<Gesture> Parse(const v1::Action& action, image::Size screen) {
  switch (action.kind_case()) {
    case v1::Action::kClick:
      return ParseClick(action.click(), screen);
    case v1::Action::kMove:
      return ParseMove(action.move(), screen);
    case v1::Action::kButtonDown:
      return ParseSetButton(action.button_down().button(), Stroke::kDown);
    case v1::Action::kButtonUp:
      return ParseSetButton(action.button_up().button(), Stroke::kUp);
    case v1::Action::kDrag:
      return ParseDrag(action.drag(), screen);
    case v1::Action::kScroll:
      return ParseScroll(action.scroll(), screen);
    case v1::Action::kPressKeys:
      return ParseChord(action.press_keys());
    case v1::Action::kKeyDown:
      return ParseSetKeys(action.key_down().keys(), Stroke::kDown);
    case v1::Action::kKeyUp:
      return ParseSetKeys(action.key_up().keys(), Stroke::kUp);
    case v1::Action::kTypeText:
      return ParseText(action.type_text().text());
    case v1::Action::kPaste:
      return ParsePaste(action.paste());
    case v1::Action::kWait:
      return ParseWait(action.wait());
    default:
      return absl::InvalidArgumentError(
          "the action is empty, or of a kind that this executor does not know.");
  }
}

}  // namespace steadyhand::executor::gesture
