#include "services/stand_in_model/openai/vocabularies.h"

#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "services/lib/base/text.h"

namespace steadyhand::stand_in::openai {
namespace {

constexpr int kPixelsPerNotch = 100;

std::string PointObject(Point point) { return JsonObject({{"x", point.x}, {"y", point.y}}); }

std::vector<Call> AsComputerTool(const Action& action) {
  const std::string& name = action.name;
  const JsonField keys("keys", action.keys.empty() ? "" : JsonStrings(action.keys));
  if (name == "screenshot" || name == "wait") return {NativeCall(name)};
  if (name == "type") return {NativeCall(name, {{"text", Quote(action.text)}})};
  if (name == "key") return {NativeCall("keypress", {keys})};
  if (!action.at) return {};
  const JsonField at = JsonField::AllOf(PointObject(*action.at));
  if (IsAnyOf(name, {"left_click", "right_click", "middle_click"})) {
    const absl::string_view button =
        name == "middle_click" ? "wheel" : absl::StripSuffix(name, "_click");
    return {NativeCall("click", {{"button", Quote(button)}, at, keys})};
  }
  // The SDK's type demands `keys` on this action alone.
  if (name == "double_click")
    return {NativeCall(name, {at, action.keys.empty() ? JsonField("keys", "null") : keys})};
  if (name == "mouse_move") return {NativeCall("move", {at})};
  if (name == "left_click_drag") {
    const std::string path = JsonList({PointObject(action.from), PointObject(*action.at)});
    return {NativeCall("drag", {{"path", path}, keys})};
  }
  if (name != "scroll") return {};
  const int64_t pixels =
      action.notches *
      (IsAnyOf(action.direction, {"up", "left"}) ? -kPixelsPerNotch : kPixelsPerNotch);
  const bool sideways = action.ScrollsSideways();
  return {NativeCall(
      name, {at, {"scroll_x", sideways ? pixels : 0}, {"scroll_y", sideways ? 0 : pixels}, keys})};
}

JsonField Coordinate(const std::optional<Point>& point) {
  return {"coordinate", point ? absl::StrCat("[", point->x, ",", point->y, "]") : ""};
}

std::vector<Call> AsQwen(const Action& action) {
  const std::string& name = action.name;
  // Every action is answered with a screenshot, so none asks for one.
  if (name == "screenshot" || name == "wait") {
    return {NativeCall("wait", {{"time", absl::StrCat(action.seconds)}})};
  }
  if (name == "type") return {NativeCall(name, {{"text", Quote(action.text)}})};
  if (name == "key") return {NativeCall(name, {{"keys", JsonStrings(action.keys)}})};
  const JsonField held("text", action.keys.empty() ? "" : Quote(absl::StrJoin(action.keys, "+")));
  const Call pointed = NativeCall(name, {Coordinate(action.at), held});
  if (name == "mouse_move" || name.ends_with("_click")) return {pointed};
  if (name == "left_click_drag")
    return {NativeCall("mouse_move", {Coordinate(action.from)}), pointed};
  if (name != "scroll") return {};
  const int64_t notches =
      IsAnyOf(action.direction, {"up", "right"}) ? action.notches : -action.notches;
  return {NativeCall(action.ScrollsSideways() ? "hscroll" : "scroll",
                     {Coordinate(action.at), {"pixels", notches}, held})};
}

}  // namespace

Vocabulary ComputerToolVocabulary() {
  return {"OpenAI", KeySpelling::kOpenAi, Coordinates::kPixels, AsComputerTool};
}

Vocabulary QwenVocabulary(Coordinates coordinates) {
  return {"Qwen", KeySpelling::kPyAutoGui, coordinates, AsQwen};
}

}  // namespace steadyhand::stand_in::openai
