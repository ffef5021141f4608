#include "clients/cli/mcp/page_actions.h"

#include <algorithm>
#include <limits>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "clients/cli/action_words.h"
#include "clients/cli/target_words.h"
#include "services/lib/base/text.h"

namespace steadyhand::cli::mcp {
namespace {

struct PageVerb {
  absl::string_view name;
  // Its fields, in the order of its words. "in" and "from" may be left out.
  absl::string_view fields;
  // What `BrowserSettings.optional_actions` must name, if anything.
  absl::string_view permission;
};

constexpr PageVerb kPageVerbs[] = {
    {"goto", "text"},
    {"back"},
    {"forward"},
    {"reload"},
    {"entry"},
    {"click", "target"},
    {"double-click", "target"},
    {"right-click", "target"},
    {"hover", "target"},
    {"drag", "target to"},
    {"scroll", "target direction amount"},
    {"scroll-to", "target"},
    {"fill", "target text"},
    {"type", "text"},
    {"press", "text"},
    {"wait", "text"},
    {"screenshot"},
    {"full-screenshot"},
    {"text", "in from"},
    {"html", "in from"},
    {"tree", "in from"},
    {"interactive", "in from"},
    {"find", "text"},
    {"tabs"},
    {"new-tab"},
    {"switch-tab", "text"},
    {"close-tab", "text"},
    {"accept"},
    {"dismiss"},
    {"answer", "text"},
    {"upload", "target text", "upload"},
    {"script", "text", "run_script"},
    {"console", "from", "read_console"},
    {"network", "from", "read_network"},
};

std::vector<std::string> WordsOf(const PageVerb& verb, planner::ToolInput& input) {
  const auto number = [&](const char* field, int least) {
    return input.Integer(field, least, std::numeric_limits<int>::max());
  };
  std::vector<std::string> words = {"browser", std::string(verb.name)};
  for (const absl::string_view field : absl::StrSplit(verb.fields, ' ', absl::SkipEmpty())) {
    if (field == "in") {
      if (input.Has("target")) words.insert(words.end(), {"in", input.Text("target")});
    } else if (field == "from") {
      const int offset = input.Has("offset") ? number("offset", 0) : 0;
      if (offset > 0) words.insert(words.end(), {"from", absl::StrCat(offset)});
    } else if (field == "amount") {
      words.push_back(absl::StrCat(number("amount", 1)));
    } else {
      words.push_back(input.Text(std::string(field).c_str()));
    }
  }
  return words;
}

void ToViewport(const v1::Frame& viewport, planner::ToolInput& input, v1::Point& point) {
  if (!viewport.has_size()) return input.Reject("a point needs a screenshot of the page first");
  if (point.x() < 0 || point.x() >= viewport.size().width() || point.y() < 0 ||
      point.y() >= viewport.size().height()) {
    return input.Reject(absl::StrCat("the point is outside the page's ", viewport.size().width(),
                                     "x", viewport.size().height(), " screenshot"));
  }
  point.set_x(Across(viewport).ToScreen(point.x()));
  point.set_y(Down(viewport).ToScreen(point.y()));
}

std::vector<v1::Action> ReadPageAction(const std::string& name, planner::ToolInput& input,
                                       const v1::Frame& viewport) {
  const PageVerb* verb = std::ranges::find(kPageVerbs, name, &PageVerb::name);
  if (verb == std::end(kPageVerbs)) {
    input.Reject("there is no action " + Quote(Abbreviate(name, 80)));
    return {};
  }
  absl::StatusOr<std::vector<v1::Action>> actions = ParseActions(WordsOf(*verb, input));
  if (!actions.ok()) {
    input.Reject(absl::StripPrefix(actions.status().message(), "action 1, "));
    return {};
  }
  for (v1::Target* target : MutableTargets(actions->front())) {
    if (target->has_point()) ToViewport(viewport, input, *target->mutable_point());
  }
  return *std::move(actions);
}

}  // namespace

std::vector<std::string> PageActionNames(const v1::SessionSpec& spec) {
  std::vector<std::string> names;
  for (const PageVerb& verb : kPageVerbs) {
    if (verb.permission.empty() ||
        std::ranges::count(spec.browser().optional_actions(), verb.permission) > 0) {
      names.emplace_back(verb.name);
    }
  }
  return names;
}

absl::StatusOr<Batch> ReadPageBatch(const Json& arguments, const v1::Frame& viewport) {
  return ReadItems(arguments, [&](const std::string& name, planner::ToolInput& input) {
    return ReadPageAction(name, input, viewport);
  });
}

}  // namespace steadyhand::cli::mcp
