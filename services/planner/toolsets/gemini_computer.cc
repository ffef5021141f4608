// The functions of Gemini's computer use on a desktop.

#include <map>

#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"
#include "services/lib/json/json.h"
#include "services/planner/toolsets/computer.h"

namespace steadyhand::planner {
namespace {

// Each with the member whose name switches it off.
const std::map<std::string, std::string>& GeminiFunctions() {
  static const std::map<std::string, std::string> kFunctions = {
      {"click", "left_click"},
      {"double_click", "double_click"},
      {"triple_click", "triple_click"},
      {"middle_click", "middle_click"},
      {"right_click", "right_click"},
      {"move", "mouse_move"},
      {"mouse_down", "left_mouse_down"},
      {"mouse_up", "left_mouse_up"},
      {"type", "type"},
      {"drag_and_drop", "left_click_drag"},
      {"scroll", "scroll"},
      {"press_key", "key"},
      {"hotkey", "key"},
      {"key_down", "hold_key"},
      {"key_up", "hold_key"},
      {"wait", "wait"},
      {"take_screenshot", "screenshot"},
  };
  return kFunctions;
}

class GeminiComputer : public ComputerToolset {
 public:
  using ComputerToolset::ComputerToolset;

  void Declare(v1::ConversationStarted& start, const wire::ModelInfo& /*model*/) const override {
    Json tool = {{"environment", "ENVIRONMENT_DESKTOP"}, {"enablePromptInjectionDetection", true}};
    for (const std::string& name : Functions(false)) {
      tool["excludedPredefinedFunctions"].push_back(name);
    }
    start.add_tools(Json({{"computerUse", tool}}).dump());
  }

  void Parse(const v1::ToolCall& call, ToolInput& input, v1::Call& parsed) const override {
    if (const Json& safety = input.Read("safety_decision"); !safety.is_null()) {
      parsed.mutable_approval()->add_safety_checks(TextMember(safety, "explanation"));
      if (TextMember(safety, "decision") != "require_confirmation") {
        input.Reject("its safety decision does not allow it: " + Abbreviate(safety.dump(), 400));
      }
    }
    if (!IsGeminiFunction(call.name())) {
      return RejectAction(call.name(), absl::StrJoin(Functions(true), ", "), input);
    }
    input.Read("intent");
    ActionWriter out(input, setup().space);
    if (!ReadPointer(call.name(), input, out)) ReadOther(call.name(), input, out);
    Accept(out.Take(), input, parsed);
  }

  // The model expects the screen inside a function's response, and not beside it.
  bool MayShowInError() const override { return true; }

  std::string SafetyChecksOf(const v1::ToolCall& call) const override {
    const Json safety = Member(ParseObject(call.input()).value_or(Json()), "safety_decision");
    return safety.is_null() ? "" : safety.dump();
  }

 private:
  static constexpr double kFarthest = 1e6;

  std::vector<std::string> Functions(bool enabled) const {
    std::vector<std::string> names;
    for (const auto& [name, member] : GeminiFunctions()) {
      if (setup().enabled.contains(member) == enabled) names.push_back(name);
    }
    return names;
  }

  // The distance has three spellings.
  int Notches(ToolInput& input) const {
    if (input.Has("magnitude_in_wheel_clicks")) {
      return input.Integer("magnitude_in_wheel_clicks", 1, ActionWriter::kMaxNotches);
    }
    double pixels = 300;
    if (input.Has("magnitude_in_pixels")) {
      pixels = input.Number("magnitude_in_pixels", 0, kFarthest);
    } else if (input.Has("magnitude")) {
      const std::string direction = input.Text("direction");
      const Axis& axis =
          direction == "up" || direction == "down" ? setup().space.y : setup().space.x;
      pixels = input.Number("magnitude", 0, kFarthest) * axis.screen / axis.picture;
    }
    return ActionWriter::NotchesFor(pixels);
  }

  bool ReadPointer(const std::string& name, ToolInput& input, ActionWriter& out) const {
    static const std::map<std::string, std::pair<v1::Button, int>> kClicks = {
        {"click", {v1::BUTTON_LEFT, 1}},
        {"double_click", {v1::BUTTON_LEFT, 2}},
        {"triple_click", {v1::BUTTON_LEFT, 3}},
        {"right_click", {v1::BUTTON_RIGHT, 1}},
        {"middle_click", {v1::BUTTON_MIDDLE, 1}}};
    const auto at = [&](const char* x, const char* y) {
      return out.At(input.Number(x, -kFarthest, kFarthest), input.Number(y, -kFarthest, kFarthest));
    };
    const auto place = [&] {
      return input.Has("x") || input.Has("y") ? ActionWriter::Place(at("x", "y")) : std::nullopt;
    };
    if (const auto click = kClicks.find(name); click != kClicks.end()) {
      out.Click(at("x", "y"), click->second.first, click->second.second);
    } else if (name == "move") {
      out.Move(at("x", "y"));
    } else if (name == "mouse_down" || name == "mouse_up") {
      out.SetButton(place(), name == "mouse_down");
    } else if (name == "drag_and_drop" && input.Has("start_x")) {
      out.Drag({at("start_x", "start_y"), at("end_x", "end_y")});
    } else if (name == "drag_and_drop") {
      out.Drag({at("x", "y"), at("destination_x", "destination_y")});
    } else if (name == "scroll") {
      out.ScrollTowards(place(), "direction", Notches(input));
    } else {
      return false;
    }
    return true;
  }

  static void ReadOther(const std::string& name, ToolInput& input, ActionWriter& out) {
    if (name == "type") {
      out.Type(input.Text("text") + (input.Flag("press_enter") ? "\n" : ""));
    } else if (name == "wait") {
      out.Wait(input.Has("seconds") ? input.Number("seconds", 0, ActionWriter::kMaxSeconds) : 1);
    } else if (name == "take_screenshot") {
      out.Add().mutable_screenshot();
    } else if (name == "key_down" || name == "key_up") {
      out.SetKeys(out.KeysOf({input.Text("key")}), name == "key_down");
    } else {
      out.Press(out.KeysOf(input.Texts(name == "hotkey" ? "keys" : "key")));
    }
  }
};

}  // namespace

bool IsGeminiFunction(const std::string& name) { return GeminiFunctions().contains(name); }

std::unique_ptr<Toolset> NewGeminiComputer(ComputerToolset::Setup setup) {
  return std::make_unique<GeminiComputer>(std::move(setup));
}

}  // namespace steadyhand::planner
