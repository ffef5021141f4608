#include "clients/cli/routine_words.h"

#include <algorithm>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include "clients/cli/describe.h"
#include "clients/cli/options.h"
#include "clients/cli/terminal.h"
#include "clients/cli/word_reader.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/names.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

constexpr size_t kLongestRoutineText = 200;

// Only the first line has the label.
std::string LabelledLines(absl::string_view label, const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) {
    absl::StrAppendFormat(&text, "%-9s%s\n", text.empty() ? label : "",
                          OneLine(line, 2 * kLongestRoutineText));
  }
  return text;
}

std::vector<std::string> ValueLines(const google::protobuf::Map<std::string, std::string>& values,
                                    absl::string_view verb) {
  std::vector<std::string> lines;
  for (const auto& [name, value] : Labels(values.begin(), values.end())) {
    lines.push_back(absl::StrCat(name, verb, Quote(Abbreviate(value, kLongestRoutineText))));
  }
  return lines;
}

absl::string_view HowRunsAreJudged(const v1::SessionSpec& spec) {
  if (!spec.verification().disabled()) {
    return "a model looks at the screen after each goal, unless the run has --no-verify";
  }
  const auto is_checked = [](const v1::Goal& goal) { return !goal.checks().empty(); };
  return std::ranges::all_of(spec.goals(), is_checked)
             ? "the exact checks, with no model"
             : "nothing checks a goal without exact checks, so runs end unverified";
}

std::string NumberedSteps(const v1::Routine& routine) {
  std::string text;
  std::string window;
  int number = 0;
  for (const v1::RoutineStep& step : routine.steps()) {
    if (!step.has_action()) {
      absl::StrAppendFormat(&text, "  %4d. verify goal %d\n", ++number, step.goal());
      continue;
    }
    if (const std::string& title = step.expect().front().window().title(); title != window) {
      window = title;
      absl::StrAppend(&text, "  In the window ", OneLine(Quote(title), kLongestRoutineText), "\n");
    }
    absl::StrAppendFormat(&text, "  %4d. %s\n", ++number, Describe(step.action()));
  }
  return text;
}

}  // namespace

absl::StatusOr<RoutineId> ParseRoutineId(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits('@', 1));
  RoutineId id{.name = parts[0]};
  RETURN_IF_ERROR(CheckRoutineName(id.name));
  if (parts.size() == 1 || (absl::SimpleAtoi(parts[1], &id.version) && id.version > 0)) return id;
  return absl::InvalidArgumentError("a routine's version is a number from 1, not " +
                                    Quote(parts[1]));
}

std::string FormatRoutineId(const std::string& name, int version) {
  return absl::StrCat(OneLine(name, kLongestRoutineText), "@", version);
}

absl::StatusOr<v1::IgnoredArea> ParseIgnoredArea(const std::string& text) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('@', 1));
  const absl::string_view place = parts.first;
  const size_t comma = place.rfind(',');
  std::pair<int, int> corner;
  std::pair<int, int> sides;
  // A title that an unset shell variable left empty would stand for every window.
  if (comma == place.npos || !ParsePair(place.substr(0, comma), ',', corner) ||
      !ParsePair(place.substr(comma + 1), 'x', sides) ||
      (parts.second.empty() && text.ends_with('@'))) {
    return absl::InvalidArgumentError("--ignore takes X,Y,WxH or X,Y,WxH@TITLE, not " +
                                      Quote(text));
  }
  v1::IgnoredArea area;
  area.mutable_region()->set_x(corner.first);
  area.mutable_region()->set_y(corner.second);
  area.mutable_region()->set_width(sides.first);
  area.mutable_region()->set_height(sides.second);
  area.set_window_title(parts.second);
  return area;
}

std::string Describe(const v1::Routine& routine) {
  std::vector<std::string> constants;
  for (const std::string& constant : routine.constants()) constants.push_back(Quote(constant));
  std::vector<std::string> areas;
  for (const v1::IgnoredArea& area : routine.ignored()) {
    const std::string& title = area.window_title();
    areas.push_back(absl::StrCat(Describe(area.region()), " in ",
                                 title.empty() ? "any window" : "windows with " + Quote(title)));
  }
  std::string text = absl::StrCat(
      "Routine: ", FormatRoutineId(routine.name(), routine.version()), "\n",
      LabelledLines("Saved:",
                    {absl::StrCat(FormatLocalTime(FromProto(routine.create_time())), " by ",
                                  routine.creator(), ", from ", routine.session())}));
  for (const v1::Goal& goal : routine.spec().goals()) text += Describe(goal);
  return absl::StrCat(text, LabelledLines("Varies:", ValueLines(routine.parameters(), ", was ")),
                      LabelledLines("Fixed:", constants), LabelledLines("Ignores:", areas),
                      "Verify:  ", HowRunsAreJudged(routine.spec()), "\n\n",
                      NumberedSteps(routine));
}

std::string DescribeRoutineRun(const v1::SessionSpec& spec) {
  if (!spec.has_routine()) return "";
  const v1::RoutineRun& run = spec.routine();
  return absl::StrCat("Routine: ", FormatRoutineId(run.name(), run.version()), "\n",
                      LabelledLines("Values:", ValueLines(run.values(), " = ")));
}

}  // namespace steadyhand::cli
