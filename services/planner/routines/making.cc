#include "services/planner/routines/making.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/likeness/pixels.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/batch_labels.h"
#include "services/lib/session/time.h"
#include "services/lib/templating/slots.h"
#include "services/planner/routines/parameters.h"
#include "services/planner/settings/spec_edit.h"

namespace steadyhand::planner {
namespace {

constexpr int kMostIgnoredAreas = 64;
constexpr int kLongestIgnoredSide = 16'384;
constexpr size_t kLargestRoutine = 1 << 20;
// Toolkits take two clicks within these for a double-click.
constexpr int kDoubleClickDistance = 8;
constexpr absl::Duration kDoubleClickTime = absl::Milliseconds(500);

absl::Status CheckIgnored(const v1::Routine& routine) {
  if (routine.ignored_size() > kMostIgnoredAreas) {
    return absl::InvalidArgumentError(absl::StrCat("ignored has more than ", kMostIgnoredAreas));
  }
  for (const v1::IgnoredArea& area : routine.ignored()) {
    const v1::Region& region = area.region();
    if (std::min(region.x(), region.y()) < 0 || std::min(region.width(), region.height()) < 1 ||
        std::max({region.x(), region.y(), region.width(), region.height()}) > kLongestIgnoredSide) {
      return absl::InvalidArgumentError(
          "ignored: a region needs a width and a height, and numbers from 0 to 16384");
    }
  }
  return absl::OkStatus();
}

bool WouldBeDoubleClick(const Move& first, const Move& second) {
  if (!first.action || !second.action || second.at_once) return false;
  const likeness::Offset apart = likeness::ToOffset(second.after.front.pointer()) -
                                 likeness::ToOffset(first.after.front.pointer());
  return first.action->has_click() && second.action->has_click() &&
         std::max(std::abs(apart.x), std::abs(apart.y)) <= kDoubleClickDistance;
}

std::vector<v1::RoutineStep> StepsOf(const std::vector<Move>& moves) {
  std::vector<v1::RoutineStep> steps;
  for (const Move& move : moves) {
    const bool has_previous = &move != &moves.front();
    v1::RoutineStep& step = steps.emplace_back();
    step.set_goal(move.goal);
    v1::Expect& expect = *step.mutable_expect();
    *expect.mutable_frame() = move.before.frame;
    *expect.mutable_front() = move.before.front;
    if (!move.action) continue;
    *step.mutable_action() = *move.action;
    for (const v1::Target* target : TargetsOf(*move.action))
      *expect.add_targets() = target->point();
    if (has_previous && WouldBeDoubleClick(*(&move - 1), move)) {
      *step.mutable_pause() = ToProto(kDoubleClickTime);
    }
  }
  return steps;
}

// Where `spec` has a text of the earlier routine, it gets that back with its slots.
void RestoreSlots(const v1::Routine& earlier, const templating::Values& values,
                  v1::SessionSpec& spec) {
  std::map<std::string, std::string> originals;
  v1::SessionSpec unfilled = earlier.spec();
  templating::ForEachText(unfilled,
                          [&](std::string& text, templating::Syntax syntax, absl::string_view) {
                            originals[templating::Filled(text, values, syntax)] = text;
                          });
  templating::ForEachText(spec, [&](std::string& text, templating::Syntax, absl::string_view) {
    if (const auto found = originals.find(text); found != originals.end()) text = found->second;
  });
}

}  // namespace

absl::Status CheckCanBecomeRoutine(const v1::Session& session) {
  const v1::Mode mode = session.spec().mode();
  if (mode == v1::MODE_DIRECT || mode == v1::MODE_PREDICT) {
    return NotReplayable("its caller drove it");
  }
  if (session.state() != v1::SESSION_STATE_SUCCEEDED) return NotReplayable("it has not succeeded");
  if (session.result().verification() <= v1::VERIFICATION_UNVERIFIED) {
    return NotReplayable("nothing but the model's word says that it succeeded");
  }
  if (session.goals_reached() != session.spec().goals_size()) {
    return NotReplayable("it got some of its goals later");
  }
  return session.images_expired() ? NotReplayable("its screenshots have expired")
                                  : absl::OkStatus();
}

absl::StatusOr<v1::Routine> MakeRoutine(const RoutineSources& sources) {
  const v1::SaveRoutineRequest& request = sources.request;
  const v1::SessionSpec& spec = sources.session.spec();
  v1::Routine routine;
  routine.set_name(request.name());
  routine.set_session(sources.session.name());
  *routine.mutable_parameters() = spec.routine().values();
  for (const auto& [name, value] : request.parameters())
    (*routine.mutable_parameters())[name] = value;
  *routine.mutable_constants() = sources.earlier.constants();
  routine.mutable_constants()->MergeFrom(request.constants());
  *routine.mutable_ignored() = sources.earlier.ignored();
  routine.mutable_ignored()->MergeFrom(request.ignored());
  RETURN_IF_ERROR(CheckIgnored(routine));

  v1::SessionSpec source = spec;
  source.clear_routine();
  // Its runs are not that row of that batch.
  source.mutable_labels()->erase(kBatchRowLabel);
  source.mutable_labels()->erase(kBatchValuesLabel);
  RestoreSlots(sources.earlier, spec.routine().values(), source);
  ASSIGN_OR_RETURN(*routine.mutable_spec(), Edited(std::move(source), request.edit()));
  if (routine.spec().goals_size() != spec.goals_size() || routine.spec().has_routine()) {
    return absl::InvalidArgumentError("the edit must leave as many goals, and name no routine");
  }
  std::string words = spec.instructions();
  for (const v1::Goal& goal : spec.goals()) absl::StrAppend(&words, "\n", goal.task());
  const std::vector<Move>& moves = sources.precedent.moves();
  for (v1::RoutineStep& step : StepsOf(moves)) *routine.add_steps() = std::move(step);
  RETURN_IF_ERROR(Parameterize(routine, request.edit().changes(), words));

  RETURN_IF_ERROR(MarkWhatMayDiffer(moves, sources.read_blob, routine));
  if (routine.ByteSizeLong() > kLargestRoutine) return NotReplayable("that would exceed 1 MiB");
  return routine;
}

}  // namespace steadyhand::planner
