// Qwen's `computer_use` function, which many open models have learnt.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/json/json.h"
#include "services/planner/toolsets/computer.h"

namespace steadyhand::planner {
namespace {

class QwenComputer : public ComputerToolset {
 public:
  using ComputerToolset::ComputerToolset;

  void Declare(v1::ConversationStarted& start, const wire::ModelInfo& /*model*/) const override {
    const auto field = [](const char* type, const char* description) {
      return Json({{"type", type}, {"description", description}});
    };
    Json properties = {
        {"action", field("string", "What to do.")},
        {"coordinate", field("array", "[x, y] for a click, mouse_move, or where a drag ends.")},
        {"text", field("string", "For type: what to type where the focus is. For answer: that.")},
        {"keys", field("array", R"(For key: the keys to press together, such as ["ctrl", "s"].)")},
        {"pixels", field("number", "For scroll and hscroll: notches up or right; negative: back.")},
        {"time", field("number", "For wait: seconds.")},
        {"status", field("string", "For terminate: whether the goal is reached.")}};
    properties["action"]["enum"] = Actions();
    properties["coordinate"]["items"]["type"] = "number";
    properties["keys"]["items"]["type"] = "string";
    properties["status"]["enum"] = Json::array({"success", "failure"});
    const Json schema = {
        {"type", "object"}, {"required", Json::array({"action"})}, {"properties", properties}};
    DeclareFunction(start, "computer_use",
                    absl::StrCat("Uses the pointer and the keyboard of a desktop. The screen's "
                                 "resolution is ",
                                 setup().space.x.picture, "x", setup().space.y.picture,
                                 ". Aim at the middle of what you click. A drag starts where the "
                                 "pointer is."),
                    schema.dump());
  }

  bool Owns(const v1::ToolCall& call) const override { return call.name() == "computer_use"; }

  void Parse(const v1::ToolCall& /*call*/, ToolInput& input, v1::Call& parsed) const override {
    const std::string action = input.Text("action");
    ActionWriter out(input, setup().space);
    if (action == "terminate" && input.Text("status") == "failure") {
      parsed.set_give_up(input.Has("text") ? input.Text("text") : "The model gave no reason.");
    } else if (action == "terminate" || action == "answer") {
      // Alone in its turn, the dialect has read it as the end of that turn.
      input.Reject("look at the outcome first, and then end with this call alone");
    } else if (action == "key") {
      out.Press(out.KeysOf(input.Texts("keys")));
    } else if (action == "type") {
      out.Type(input.Text("text"));
    } else if (action == "wait") {
      out.Wait(input.Number("time", 0, ActionWriter::kMaxSeconds));
    } else if (action == "screenshot") {
      out.Add().mutable_screenshot();
    } else if (!ReadPointer(action, input, out)) {
      RejectAction(action, absl::StrJoin(Actions(), ", "), input);
    }
    Accept(out.Take(), input, parsed);
  }

 private:
  // Models that take `pixels` at its word ask for hundreds.
  static constexpr double kMostNotches = 30;

  std::vector<std::string> Actions() const {
    constexpr auto kMembers = std::to_array<const char*>(
        {"key", "type", "mouse_move", "left_click", "left_click_drag", "right_click",
         "middle_click", "double_click", "triple_click", "scroll", "wait"});
    std::vector<std::string> actions;
    for (const char* member : kMembers) {
      if (setup().enabled.contains(member)) actions.emplace_back(member);
    }
    if (setup().enabled.contains("scroll")) actions.emplace_back("hscroll");
    actions.insert(actions.end(), {"terminate", "answer"});
    return actions;
  }

  static bool ReadPointer(const std::string& action, ToolInput& input, ActionWriter& out) {
    static const std::map<std::string, std::pair<v1::Button, int>> kClicks = {
        {"left_click", {v1::BUTTON_LEFT, 1}},
        {"double_click", {v1::BUTTON_LEFT, 2}},
        {"triple_click", {v1::BUTTON_LEFT, 3}},
        {"right_click", {v1::BUTTON_RIGHT, 1}},
        {"middle_click", {v1::BUTTON_MIDDLE, 1}}};
    const auto target = [&] {
      const auto [x, y] = input.Pair("coordinate");
      return out.At(x, y);
    };
    const auto place = [&] {
      return input.Has("coordinate") ? ActionWriter::Place(target()) : std::nullopt;
    };
    const auto modifiers = [&] {
      const std::string chord = input.Has("text") ? input.Text("text") : "";
      return chord.empty() ? ActionWriter::Keys() : out.KeysOf({chord});
    };
    if (const auto click = kClicks.find(action); click != kClicks.end()) {
      out.Click(place(), click->second.first, click->second.second, modifiers());
    } else if (action == "mouse_move") {
      out.Move(target());
    } else if (action == "left_click_drag") {
      out.SetButton(std::nullopt, true);
      out.SetButton(target(), false);
    } else if (action == "scroll" || action == "hscroll") {
      const auto notches = static_cast<int>(
          std::lround(std::clamp(input.Number("pixels", -1e6, 1e6), -kMostNotches, kMostNotches)));
      const bool sideways = action == "hscroll";
      out.Scroll(place(), sideways ? notches : 0, sideways ? 0 : -notches, modifiers());
    } else {
      return false;
    }
    return true;
  }
};

}  // namespace

std::unique_ptr<Toolset> NewQwenComputer(ComputerToolset::Setup setup) {
  return std::make_unique<QwenComputer>(std::move(setup));
}

}  // namespace steadyhand::planner
