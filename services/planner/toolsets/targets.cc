// Observations, and input by cell or text, for models that are bad at pixels.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"
#include "services/lib/session/actions.h"
#include "services/planner/toolsets/action_writer.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMostObservationBytes = 32 << 10;

std::string NamedProperties(absl::string_view prefix) {
  return absl::StrFormat(
      R"("%stext":{"type":"string"},"%smatch":{"type":"integer"},"%scell":{"type":"string"})",
      prefix, prefix, prefix);
}

v1::Target ReadNamed(ToolInput& input, const std::string& prefix = "") {
  const std::string text = prefix + "text";
  const std::string cell = prefix + "cell";
  const std::string match = prefix + "match";
  v1::Target target;
  if (input.Has(text.c_str()) == input.Has(cell.c_str())) {
    input.Reject(absl::StrCat("give either `", text, "` or `", cell, "`"));
  } else if (input.Has(cell.c_str())) {
    target.set_cell(input.Text(cell.c_str()));
  } else {
    target.set_text(input.Text(text.c_str()));
    if (input.Has(match.c_str())) target.set_match(input.Integer(match.c_str(), 1, INT32_MAX));
  }
  return target;
}

void ReadObserve(ToolInput& input, v1::Observe& observe) {
  observe.set_words(!input.Has("words") || input.Flag("words"));
  if (!input.Has("rows") && !input.Has("columns")) return;
  observe.mutable_grid()->set_rows(input.Integer("rows", 1, 50));
  observe.mutable_grid()->set_columns(input.Integer("columns", 1, 26));
}

v1::Button ReadButton(ToolInput& input) {
  const std::string name = input.Has("button") ? input.Text("button") : "left";
  if (name == "right") return v1::BUTTON_RIGHT;
  if (name == "middle") return v1::BUTTON_MIDDLE;
  if (name != "left") input.Reject("`button` must be left, right or middle");
  return v1::BUTTON_LEFT;
}

class TargetsToolset : public Toolset {
 public:
  explicit TargetsToolset(Space space) : space_(space) {}

  void Declare(v1::ConversationStarted& start, const wire::ModelInfo& /*model*/) const override {
    const std::string preview = R"(,"preview":{"type":"boolean"})";
    DeclareFunction(
        start, "screen_observe",
        "Describes the screen: its windows and, unless `words` is false, the words on it. With "
        "`rows` and `columns` it also lays a grid over it, whose cells have ids such as B3.",
        ObjectSchema(R"("words":{"type":"boolean"},"rows":{"type":"integer"},)"
                     R"("columns":{"type":"integer"})"));
    DeclareFunction(
        start, "screen_click",
        "Clicks the middle of some visible `text`, or of a `cell` of the last grid. If the text "
        "occurs more than once, `match` says which, from 1. A grid holds only until the screen "
        "changes. `preview` only says where the click would land.",
        ObjectSchema(absl::StrCat(NamedProperties(""), R"(,"count":{"type":"integer"},)",
                                  R"("button":{"type":"string","enum":["left","right","middle"]})",
                                  preview)));
    DeclareFunction(
        start, "screen_drag", "Drags from one text or cell to another.",
        ObjectSchema(absl::StrCat(NamedProperties("from_"), ",", NamedProperties("to_"), preview)));
    DeclareFunction(
        start, "screen_type",
        "Clicks a text or a cell, and types `value`. A line break in that is the Return key.",
        ObjectSchema(absl::StrCat(NamedProperties(""), R"(,"value":{"type":"string"})", preview),
                     R"("value")"));
  }

  bool Owns(const v1::ToolCall& call) const override {
    const std::string& name = call.name();
    return call.toolset().empty() && (name == "screen_observe" || name == "screen_click" ||
                                      name == "screen_drag" || name == "screen_type");
  }

  void Parse(const v1::ToolCall& call, ToolInput& input, v1::Call& parsed) const override {
    if (call.name() == "screen_observe") {
      return ReadObserve(input, *parsed.add_actions()->mutable_observe());
    }
    ActionWriter out(input, space_);
    if (call.name() == "screen_drag") {
      out.Drag({ReadNamed(input, "from_"), ReadNamed(input, "to_")});
    } else if (call.name() == "screen_type") {
      out.Click(ReadNamed(input), v1::BUTTON_LEFT, 1);
      out.Type(input.Text("value"));
    } else {
      const v1::Target target = ReadNamed(input);
      const v1::Button button = ReadButton(input);
      out.Click(target, button, input.Has("count") ? input.Integer("count", 1, 3) : 1);
    }
    const std::vector<v1::Action> actions = out.Take();
    (input.Flag("preview") ? parsed.add_actions()->mutable_preview()->mutable_actions()
                           : parsed.mutable_actions())
        ->Add(actions.begin(), actions.end());
  }

  v1::Part Render(const v1::Action& action, const v1::ActionResult& result) const override {
    if (result.outcome() != v1::OUTCOME_DONE) return OutputPart(result);
    if (action.has_observe()) return TextPart(InWords(result.observation()));
    if (!action.has_preview()) return DonePart(result);
    std::vector<std::string> places;
    for (const v1::Action& resolved : result.resolved()) {
      for (const v1::Target* target : TargetsOf(resolved)) {
        places.push_back(Place(target->point().x(), target->point().y()));
      }
    }
    return TextPart(absl::StrCat("Nothing was sent. It would land at ",
                                 absl::StrJoin(places, " and "),
                                 result.has_approval() ? ", once a person has approved it." : "."));
  }

 private:
  std::string Place(int x, int y) const {
    return absl::StrFormat("(%d, %d)", space_.x.ToPicture(x), space_.y.ToPicture(y));
  }

  std::string InWords(const v1::Observation& seen) const {
    std::string text = seen.summary();
    for (const v1::Window& window : seen.windows()) {
      const v1::Region& box = window.bounds();
      absl::StrAppend(&text, "\nWindow ", Quote(window.title()), " from ", Place(box.x(), box.y()),
                      " to ", Place(box.x() + box.width(), box.y() + box.height()),
                      window.focused() ? ", with the focus" : "");
    }
    for (const v1::Cell& cell : seen.grid().cells()) {
      if (!cell.text().empty()) absl::StrAppend(&text, "\nCell ", cell.id(), ": ", cell.text());
    }
    if (!seen.words().empty()) text += "\nPhrases, each after the middle of its first word:";
    std::optional<int> line;
    for (const v1::Word& word : seen.words()) {
      const v1::Region& box = word.bounds();
      if (std::exchange(line, word.line()) != word.line()) {
        absl::StrAppend(&text, "\n", Place(box.x() + box.width() / 2, box.y() + box.height() / 2));
      }
      absl::StrAppend(&text, " ", word.text());
    }
    if (text.size() <= kMostObservationBytes) return text;
    return Abbreviate(text, kMostObservationBytes) +
           "\n[The rest is left out. A text that is not listed can still be a target.]";
  }

  const Space space_;
};

}  // namespace

std::unique_ptr<Toolset> NewTargetsToolset(const v1::ConversationStarted& start,
                                           const v1::DesktopLeased& desktop) {
  return std::make_unique<TargetsToolset>(
      SpaceOf(start, desktop.image_size(), desktop.screen_size()));
}

}  // namespace steadyhand::planner
