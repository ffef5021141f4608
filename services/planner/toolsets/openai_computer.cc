// OpenAI's `computer` tool, one call of which is a list of actions.

#include <map>

#include <absl/strings/str_cat.h>

#include "services/lib/base/text.h"
#include "services/lib/json/json.h"
#include "services/planner/toolsets/computer.h"

namespace steadyhand::planner {
namespace {

class OpenAiComputer : public ComputerToolset {
 public:
  using ComputerToolset::ComputerToolset;

  void Declare(v1::ConversationStarted& start, const wire::ModelInfo& /*model*/) const override {
    start.add_tools(R"({"type":"computer"})");
  }

  void Parse(const v1::ToolCall& /*call*/, ToolInput& input, v1::Call& parsed) const override {
    for (const Json& check : input.Read("pending_safety_checks")) {
      const std::string words = TextMember(check, "message");
      parsed.mutable_approval()->add_safety_checks(words.empty() ? check.dump() : words);
    }
    const Json actions =
        input.Has("actions") ? input.Read("actions") : Json::array({input.Read("action")});
    if (!actions.is_array() || actions.empty() || actions.size() > kMostActions) {
      return input.Reject(absl::StrCat("a call needs 1 to ", kMostActions, " actions"));
    }
    for (const Json& action : actions) {
      absl::StatusOr<ToolInput> fields = ToolInput::Parse(action.dump());
      if (fields.ok()) Accept(ParseAction(*fields), *fields, parsed);
      const absl::Status status = fields.ok() ? fields->Finish() : fields.status();
      if (!status.ok()) input.Reject(status.message());
    }
  }

  bool AlwaysShowsScreen() const override { return true; }

  std::string SafetyChecksOf(const v1::ToolCall& call) const override {
    const Json checks = Member(ParseObject(call.input()).value_or(Json()), "pending_safety_checks");
    return checks.empty() ? "" : checks.dump();
  }

 private:
  static constexpr size_t kMostActions = 64;
  static constexpr double kFarthest = 1e9;
  // Its `wait` has no length. This is what its guide uses.
  static constexpr double kWaitSeconds = 2;

  static v1::Button ButtonOf(ToolInput& input) {
    static const std::map<std::string, v1::Button> kButtons = {
        {"left", v1::BUTTON_LEFT},    {"right", v1::BUTTON_RIGHT},
        {"wheel", v1::BUTTON_MIDDLE}, {"middle", v1::BUTTON_MIDDLE},
        {"back", v1::BUTTON_BACK},    {"forward", v1::BUTTON_FORWARD}};
    const std::string name = input.Has("button") ? input.Text("button") : "left";
    if (const auto button = kButtons.find(name); button != kButtons.end()) return button->second;
    input.Reject("there is no button " + Quote(Abbreviate(name, 80)));
    return v1::BUTTON_LEFT;
  }

  static std::vector<v1::Target> PathOf(ToolInput& input, ActionWriter& out) {
    std::vector<v1::Target> path;
    for (const Json& point : input.Read("path")) {
      const bool is_pair = point.is_array() && point.size() == 2;
      const Json& x = is_pair ? point[0] : Member(point, "x");
      const Json& y = is_pair ? point[1] : Member(point, "y");
      if (!x.is_number() || !y.is_number()) {
        input.Reject("each point of `path` needs an x and a y");
        break;
      }
      path.push_back(out.At(x.get<double>(), y.get<double>()));
    }
    if (path.size() < 2) input.Reject("`path` needs at least two points");
    return path;
  }

  std::vector<v1::Action> ParseAction(ToolInput& input) const {
    ActionWriter out(input, setup().space);
    const auto number = [&](const char* key) { return input.Number(key, -kFarthest, kFarthest); };
    const auto place = [&] { return out.At(number("x"), number("y")); };
    const std::string type = input.Text("type");
    const ActionWriter::Keys keys =
        input.Has("keys") ? out.KeysOf(input.Texts("keys")) : ActionWriter::Keys();
    if (type == "click" || type == "double_click") {
      out.Click(place(), ButtonOf(input), type == "click" ? 1 : 2, keys);
    } else if (type == "move") {
      out.SetKeys(keys, true);
      out.Move(place());
      out.SetKeys(keys, false);
    } else if (type == "drag") {
      out.Drag(PathOf(input, out), keys);
    } else if (type == "scroll") {
      out.Scroll(place(), ActionWriter::NotchesFor(number("scroll_x")),
                 ActionWriter::NotchesFor(number("scroll_y")), keys);
    } else if (type == "keypress") {
      out.Press(keys);
    } else if (type == "type" && keys.empty()) {
      out.Type(input.Text("text"));
    } else if (type == "wait") {
      out.Wait(kWaitSeconds);
    } else if (type == "screenshot") {
      out.Add().mutable_screenshot();
    } else {
      RejectAction(
          type, "click, double_click, drag, keypress, move, screenshot, scroll, type, wait", input);
    }
    return out.Take();
  }
};

}  // namespace

std::unique_ptr<Toolset> NewOpenAiComputer(ComputerToolset::Setup setup) {
  return std::make_unique<OpenAiComputer>(std::move(setup));
}

}  // namespace steadyhand::planner
