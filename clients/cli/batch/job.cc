#include "clients/cli/batch/job.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "clients/cli/batch/table/names.h"
#include "services/lib/base/status.h"
#include "services/lib/secrets/texts.h"
#include "services/lib/templating/safety.h"
#include "services/lib/templating/slots.h"

namespace steadyhand::cli::batch {
namespace {

using templating::Syntax;

constexpr size_t kMostColumnsInUse = 200;
// The planner's limits, so that the last row cannot be the first to meet them.
constexpr size_t kLargestSpec = 1 << 20;
constexpr size_t kLongestTag = 256;

std::vector<std::string> SlotsIn(absl::string_view text) {
  static const RE2 kSlot(R"(\{\{( *[\pL\pN_][\pL\pM\pN_ .-]*)\}\})");
  std::vector<std::string> names;
  re2::StringPiece rest(text.data(), text.size());
  for (std::string name; RE2::FindAndConsume(&rest, kSlot, &name);) names.push_back(name);
  return names;
}

void ForEachFilledText(v1::SessionSpec& spec, templating::TextVisitor visit) {
  templating::ForEachText(spec, visit);
  if (!spec.has_routine()) return;
  for (auto& [name, value] : *spec.mutable_routine()->mutable_values()) {
    visit(value, Syntax::kExact, "routine.values");
  }
}

absl::Status CheckNoSlotIsLeft(v1::SessionSpec filled) {
  filled.clear_secrets();
  absl::Status status;
  secrets::RewriteTexts(filled, [&](absl::string_view text) {
    for (const std::string& name : SlotsIn(text)) {
      status.Update(absl::InvalidArgumentError(absl::StrCat(
          templating::Slot(name),
          " stands where no value is filled in. It can be in the goals and ",
          "their checks, instructions, business_key, labels, outputs, browser.entry_url, the ",
          "clipboard, an application's arguments and a routine's values")));
    }
    return std::string(text);
  });
  return status;
}

absl::Status CheckTag(absl::string_view what, const std::string& text) {
  if (text.size() <= kLongestTag) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(what, " would be longer than ", kLongestTag, " bytes"));
}

// An empty value must not leave a check that passes whatever happened.
absl::Status CheckNothingIsVoid(const v1::Goal& goal) {
  if (absl::StripAsciiWhitespace(goal.task()).empty()) {
    return absl::InvalidArgumentError("a task would be empty");
  }
  for (const v1::Check& check : goal.checks()) {
    for (const v1::TextMatch* match :
         {&check.command().output(), &check.file().content(), &check.page().url(),
          &check.page().title(), &check.page().text()}) {
      if ((match->has_contains() || match->has_pattern()) && match->contains().empty() &&
          match->pattern().empty()) {
        return absl::InvalidArgumentError("a check would be empty, and match anything");
      }
    }
  }
  return absl::OkStatus();
}

absl::Status CheckRun(const v1::Routine& routine, const templating::Values& values) {
  for (const auto& [name, value] : values) {
    if (!value.empty()) continue;
    return absl::InvalidArgumentError("the routine's parameter " + name + " cannot be empty");
  }
  RETURN_IF_ERROR(templating::CheckNamesAndValues("the routine's parameter", values));
  for (const auto& [key, label] : routine.spec().labels()) {
    RETURN_IF_ERROR(CheckTag("the label " + key, templating::Filled(label, values)));
  }
  return templating::CheckValuesStayText(routine.spec(), values);
}

}  // namespace

absl::StatusOr<Job> Job::Make(v1::SessionSpec spec, std::optional<v1::Routine> routine) {
  if (routine) {
    // All rows run one version, even if another is saved meanwhile.
    spec.mutable_routine()->set_version(routine->version());
    templating::Values& values = *spec.mutable_routine()->mutable_values();
    for (const auto& [name, value] : values) {
      if (routine->parameters().contains(name)) continue;
      return absl::InvalidArgumentError(routine->name() + " has no parameter " +
                                        table::Shown(name));
    }
    for (const auto& [name, recorded] : routine->parameters()) {
      if (!values.contains(name)) values[name] = templating::Slot(name);
    }
  }
  Job job;
  job.spec_ = std::move(spec);
  job.routine_ = std::move(routine);
  RETURN_IF_ERROR(job.FindSlots());
  // What is wrong with any values is the spec's fault, and is said once.
  const std::vector<std::string> plain(job.columns_.size(), "x");
  RETURN_IF_ERROR(job.Check(plain));
  RETURN_IF_ERROR(CheckNoSlotIsLeft(job.Fill(plain)));
  if (!job.columns_.empty()) return job;
  return absl::InvalidArgumentError(
      "every row would do the same. Write {{COLUMN}} in the task or the spec where a row's value "
      "goes");
}

absl::Status Job::FindSlots() {
  ForEachFilledText(spec_, [&](std::string& text, Syntax, absl::string_view) {
    for (const std::string& name : SlotsIn(text)) ++slots_[name].times;
  });
  std::map<std::u32string, std::vector<std::string>> spellings;
  for (const auto& [name, use] : slots_) spellings[table::FoldName(name)].push_back(name);
  for (const auto& [folded, names] : spellings) {
    for (const std::string& name : names) slots_[name].column = columns_.size();
    columns_.emplace_back(absl::StripAsciiWhitespace(names.front()));
  }
  if (columns_.size() <= kMostColumnsInUse) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the spec uses more columns than the limit of ", kMostColumnsInUse));
}

templating::Values Job::BySlot(const std::vector<std::string>& values) const {
  templating::Values by_slot;
  for (const auto& [name, use] : slots_) by_slot[name] = values[use.column];
  return by_slot;
}

v1::SessionSpec Job::Fill(const std::vector<std::string>& values) const {
  const templating::Values by_slot = BySlot(values);
  v1::SessionSpec spec = spec_;
  ForEachFilledText(spec, [&](std::string& text, Syntax syntax, absl::string_view) {
    if (absl::StrContains(text, "{{")) text = templating::Filled(text, by_slot, syntax);
  });
  return spec;
}

std::string Job::BusinessKey(const std::vector<std::string>& values) const {
  if (!routine_ || !spec_.business_key().empty()) {
    return templating::Filled(spec_.business_key(), BySlot(values));
  }
  return templating::Filled(routine_->spec().business_key(), Fill(values).routine().values());
}

absl::Status Job::Check(const std::vector<std::string>& values) const {
  absl::Status too_large = absl::InvalidArgumentError("the spec would be larger than 1 MiB");
  size_t bytes = 0;
  for (const auto& [name, use] : slots_) {
    bytes += use.times * values[use.column].size();
    if (!absl::StrContains(values[use.column], "{{")) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("the column ", table::Shown(columns_[use.column]),
                     " holds \"{{\", which would begin a placeholder"));
  }
  if (bytes > kLargestSpec) return too_large;
  RETURN_IF_ERROR(templating::CheckValuesStayText(spec_, BySlot(values)));
  const v1::SessionSpec spec = Fill(values);
  if (spec.ByteSizeLong() > kLargestSpec) return too_large;
  for (const auto& [key, label] : spec.labels()) {
    RETURN_IF_ERROR(CheckTag("the label " + key, label));
  }
  for (const v1::Goal& goal : spec.goals()) RETURN_IF_ERROR(CheckNothingIsVoid(goal));
  if (routine_) RETURN_IF_ERROR(CheckRun(*routine_, spec.routine().values()));
  return CheckTag("the business key", BusinessKey(values));
}

}  // namespace steadyhand::cli::batch
