#include "services/stand_in_model/gemini/vocabulary.h"

#include <absl/strings/strip.h>

#include "services/lib/base/text.h"

namespace steadyhand::stand_in::gemini {
namespace {

Call Function(absl::string_view name, JsonFields args = {}) {
  args.emplace_back("intent", Quote("Following the script."));
  return NativeCall(name, args);
}

std::vector<Call> WhileHolding(const std::vector<std::string>& keys, const Call& call) {
  std::vector<Call> calls = {call};
  for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
    calls.insert(calls.begin(), Function("key_down", {{"key", Quote(*key)}}));
    calls.push_back(Function("key_up", {{"key", Quote(*key)}}));
  }
  return calls;
}

std::optional<Call> PointerFunction(const Action& action, Point at) {
  const std::string& name = action.name;
  const JsonField x("x", at.x);
  const JsonField y("y", at.y);
  if (name == "left_click_drag") {
    return Function(
        "drag_and_drop",
        {{"start_x", action.from.x}, {"start_y", action.from.y}, {"end_x", at.x}, {"end_y", at.y}});
  }
  if (name == "scroll") {
    return Function(name, {x,
                           y,
                           {"direction", Quote(action.direction)},
                           {"magnitude_in_wheel_clicks", action.notches}});
  }
  if (name == "mouse_move") return Function("move", {x, y});
  if (name == "zoom" || name == "cursor_position") return std::nullopt;
  return Function(absl::StripPrefix(name, "left_"), {x, y});
}

std::vector<Call> AsDesktopFunctions(const Action& action) {
  const std::string& name = action.name;
  if (name == "screenshot") return {Function("take_screenshot")};
  if (name == "wait" || name == "hold_key") {
    return WhileHolding(action.keys, Function("wait", {{"seconds", absl::StrCat(action.seconds)}}));
  }
  if (name == "type") {
    absl::string_view text = action.text;
    const bool enter = text.size() > 1 && absl::ConsumeSuffix(&text, "\n");
    return {Function(name, {{"text", Quote(text)}, {"press_enter", enter ? "true" : "false"}})};
  }
  if (name == "key") {
    return {action.keys.size() == 1 ? Function("press_key", {{"key", Quote(action.keys[0])}})
                                    : Function("hotkey", {{"keys", JsonStrings(action.keys)}})};
  }
  const std::optional<Call> call = action.at ? PointerFunction(action, *action.at) : std::nullopt;
  return call ? WhileHolding(action.keys, *call) : std::vector<Call>();
}

}  // namespace

Vocabulary DesktopVocabulary() {
  return {"Gemini", KeySpelling::kGemini, Coordinates::kGrid, AsDesktopFunctions};
}

}  // namespace steadyhand::stand_in::gemini
