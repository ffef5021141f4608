#pragma once

#include <string>
#include <vector>

#include "services/planner/toolsets/scale.h"
#include "services/planner/toolsets/tool_input.h"
#include "steadyhand/v1/action.pb.h"

namespace steadyhand::planner {

// Collects the actions of one call, in native pixels, from whichever tool. Errors are
// noted in the call's input.
class ActionWriter {
 public:
  using Keys = std::vector<std::string>;
  using Place = std::optional<v1::Target>;

  ActionWriter(ToolInput& input, const Space& space) : input_(input), space_(space) {}

  v1::Target At(double x, double y);
  // Each item is a key or a chord.
  Keys KeysOf(const std::vector<std::string>& chords);

  // Without a place, these act where the pointer is.
  void Click(const Place& place, v1::Button button, int count, const Keys& modifiers = {});
  void Scroll(const Place& place, int right, int down, const Keys& modifiers = {});
  // `direction` is the value of the field `field`: up, down, left or right.
  void ScrollTowards(const Place& place, const char* field, int notches,
                     const Keys& modifiers = {});
  void SetButton(const Place& place, bool down);

  void Move(const v1::Target& target);
  void Drag(const std::vector<v1::Target>& path, const Keys& modifiers = {});
  void Type(const std::string& text);
  v1::PressKeys& Press(const Keys& keys);
  void SetKeys(const Keys& keys, bool down);
  void Wait(double seconds);
  // `field` holds [x0, y0, x1, y1].
  void Zoom(const char* field);
  v1::Action& Add() { return actions_.emplace_back(); }

  std::vector<v1::Action> Take() { return std::move(actions_); }

  static constexpr double kMaxSeconds = 300;
  static constexpr int kMaxNotches = 1000;
  // At least one for a distance that is not 0, at 100 pixels each.
  static int NotchesFor(double pixels);

 private:
  ToolInput& input_;
  const Space space_;
  std::vector<v1::Action> actions_;
};

}  // namespace steadyhand::planner
