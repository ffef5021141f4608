#include "services/planner/routines/run.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/secrets/placeholders.h"
#include "services/lib/session/entered_text.h"
#include "services/lib/session/time.h"
#include "services/lib/templating/safety.h"
#include "services/lib/templating/slots.h"
#include "services/planner/routines/parameters.h"
#include "services/planner/settings/spec_edit.h"

namespace steadyhand::planner {
namespace {

constexpr absl::Duration kUsualPatience = absl::Seconds(10);
constexpr absl::Duration kMostPatience = absl::Seconds(300);
// A longer value would not be shown on one line.
constexpr size_t kLongestEcho = 200;
constexpr size_t kMostSlots = 4096;
constexpr size_t kLargestRun = 2 << 20;

void FillExpect(const v1::Routine& routine, const v1::RoutineRun& run, v1::Expect& expect) {
  *expect.mutable_timeout() = run.patience();
  if (expect.front().has_window()) {
    v1::Window& window = *expect.mutable_front()->mutable_window();
    window.set_title(templating::Filled(window.title(), run.values()));
  }
  for (const auto& [name, before] : routine.parameters()) {
    const std::string& now = run.values().at(name);
    if (now == before || std::max(now.size(), before.size()) > kLongestEcho) continue;
    // No screen shows a secret's placeholder, and an executor takes one only for typing.
    if (absl::StrContains(now, "{{")) continue;
    v1::Substitution& change = *expect.add_substitutions();
    change.set_before(before);
    change.set_now(now);
  }
}

}  // namespace

absl::Status CheckValues(const v1::Routine& routine, const v1::RoutineRun& run) {
  for (const auto& [name, value] : run.values()) {
    if (routine.parameters().contains(name)) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "routine.values: ", routine.name(), " has no parameter ", Quote(Abbreviate(name, 80))));
  }
  for (const auto& [name, value] : routine.parameters()) {
    const auto given = run.values().find(name);
    if (given == run.values().end())
      return absl::InvalidArgumentError("routine.values lacks " + name);
    if (given->second.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("routine.values: ", name,
                       " cannot be empty, which would leave whatever its field holds"));
    }
  }
  if (FromProto(run.patience()) < absl::ZeroDuration() ||
      FromProto(run.patience()) > kMostPatience) {
    return absl::InvalidArgumentError("routine.patience must be from 0 to 300 s");
  }
  RETURN_IF_ERROR(templating::CheckNamesAndValues("routine.values", run.values()));
  return Annotate(CheckTypedValuesStayText(routine, run.values()), "routine.values");
}

absl::StatusOr<v1::SessionSpec> SpecOfRun(const v1::Routine& routine,
                                          const v1::SessionSpec& given) {
  v1::SessionSpec spec = Changed(routine.spec(), given);
  // Five bytes can stand for thousands, so the spec's own limit would come too late.
  size_t slots = 0;
  templating::ForEachText(spec, [&](std::string& text, templating::Syntax, absl::string_view) {
    for (size_t at = text.find("{{"); at != text.npos; at = text.find("{{", at + 2)) ++slots;
  });
  if (slots > kMostSlots) {
    return absl::InvalidArgumentError(
        absl::StrCat("the spec has ", slots, " places for values, and the limit is ", kMostSlots));
  }
  RETURN_IF_ERROR(templating::CheckValuesStayText(spec, given.routine().values()));
  templating::ForEachText(spec,
                          [&](std::string& text, templating::Syntax syntax, absl::string_view) {
                            text = templating::Filled(text, given.routine().values(), syntax);
                          });
  if (FromProto(spec.routine().patience()) == absl::ZeroDuration()) {
    *spec.mutable_routine()->mutable_patience() = ToProto(kUsualPatience);
  }
  return spec;
}

absl::StatusOr<google::protobuf::RepeatedPtrField<v1::RoutineStep>> StepsOfRun(
    const v1::Routine& routine, const v1::SessionSpec& spec) {
  if (spec.goals_size() != routine.spec().goals_size() || spec.mode() == v1::MODE_DIRECT ||
      spec.mode() == v1::MODE_PREDICT) {
    return absl::InvalidArgumentError(
        absl::StrCat("a session that runs ", routine.name(), " is autonomous, and has its ",
                     routine.spec().goals_size(), " goals. Leave routine out for other work"));
  }
  google::protobuf::RepeatedPtrField<v1::RoutineStep> steps;
  size_t bytes = 0;
  for (v1::RoutineStep step : routine.steps()) {
    if (step.has_expect()) FillExpect(routine, spec.routine(), *step.mutable_expect());
    if (std::string* text = step.has_action() ? EnteredText(*step.mutable_action()) : nullptr) {
      *text = templating::Filled(*text, spec.routine().values());
      RETURN_IF_ERROR(secrets::CheckPlaceholders(step.action(), spec.secrets()));
    }
    bytes += step.ByteSizeLong();
    if (bytes > kLargestRun) {
      return absl::InvalidArgumentError("with these values, the routine's steps exceed 2 MiB");
    }
    *steps.Add() = std::move(step);
  }
  return steps;
}

}  // namespace steadyhand::planner
