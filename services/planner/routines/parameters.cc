#include "services/planner/routines/parameters.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/keys/keys.h"
#include "services/lib/likeness/words.h"
#include "services/lib/secrets/placeholders.h"
#include "services/planner/routines/texts.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMostTextsNamed = 20;

// What to put in the place of each value.
using Slots = std::map<std::string, std::string>;

absl::StatusOr<Slots> SlotsOf(const v1::Routine& routine) {
  RETURN_IF_ERROR(CheckNamesAndValues("parameters", routine.parameters()));
  Slots slots;
  for (const auto& [name, value] : routine.parameters()) {
    if (value.empty()) {
      return absl::InvalidArgumentError("parameters: " + name + " needs the value that was typed");
    }
    if (const auto [other, added] = slots.emplace(value, Slot(name)); !added) {
      return absl::InvalidArgumentError(absl::StrCat("parameters: ", Slot(name), " and ",
                                                     other->second,
                                                     " had the same value, so they cannot be told "
                                                     "apart. Save a session in which they differ"));
    }
  }
  // These stay as they are, whatever is in their names.
  for (const v1::Secret& secret : routine.spec().secrets()) {
    slots[secrets::Placeholder(secret.name())] = secrets::Placeholder(secret.name());
  }
  for (const auto& [name, value] : routine.parameters()) slots[Slot(name)] = Slot(name);
  return slots;
}

// The character that a key press writes. Empty for a shortcut, or a key that writes none.
std::string CharacterOf(const v1::PressKeys& press) {
  std::string character;
  for (const std::string& key : press.keys()) {
    const absl::StatusOr<keys::Keysym> keysym = keys::ParseKey(key);
    if (!keysym.ok()) return "";
    if (keys::KeyName(*keysym).starts_with("Shift_")) continue;
    if (!keys::IsCharacter(*keysym) || *keysym == ' ') return "";
    character = key;
  }
  return character;
}

// The stretches of typed text between slots, secrets, tabs and line breaks that say anything.
std::vector<std::string> LiteralsIn(std::string text) {
  static const RE2 kBetween(R"(\{\{[\w:.-]+\}\}|[\t\r])");
  static const RE2 kSaysSomething(R"([\pL\pN])");
  RE2::GlobalReplace(&text, kBetween, "\n");
  std::vector<std::string> literals;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    std::string literal(absl::StripAsciiWhitespace(line));
    if (RE2::PartialMatch(literal, kSaysSomething)) literals.push_back(std::move(literal));
  }
  return literals;
}

absl::Status ParameterizeSteps(v1::Routine& routine, const Slots& slots, const std::string& words) {
  const auto is_constant = [&](const std::string& text) {
    return std::ranges::count(routine.constants(), text) > 0;
  };
  std::string entered;
  std::set<std::string> unexplained;
  for (v1::RoutineStep& step : *routine.mutable_steps()) {
    if (step.expect().front().has_window()) {
      v1::Window& window = *step.mutable_expect()->mutable_front()->mutable_window();
      window.set_title(likeness::ReplaceWords(window.title(), slots));
    }
    if (const std::string key = CharacterOf(step.action().press_keys());
        !key.empty() && !is_constant(key)) {
      unexplained.insert(key);
    }
    std::string* text = step.has_action() ? EnteredText(*step.mutable_action()) : nullptr;
    if (text == nullptr || is_constant(*text)) continue;
    *text = likeness::ReplaceWords(*text, slots);
    entered += *text;
    for (const std::string& literal : LiteralsIn(*text)) {
      if (!is_constant(literal) && !likeness::HasWords(words, literal)) unexplained.insert(literal);
    }
  }
  for (const auto& [name, value] : routine.parameters()) {
    if (absl::StrContains(entered, Slot(name))) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "parameters: the session never typed ", Quote(Abbreviate(value, 200)), ", the value of ",
        name, ", so another value would change nothing. Give it exactly as it was typed"));
  }
  if (unexplained.empty()) return absl::OkStatus();
  std::vector<std::string> named;
  for (const std::string& text : unexplained) {
    if (named.size() < kMostTextsNamed) named.push_back(Quote(Abbreviate(text, 200)));
  }
  return WithReason(absl::InvalidArgumentError(
                        absl::StrCat("the session typed ", absl::StrJoin(named, ", "),
                                     named.size() < unexplained.size() ? " and more" : "",
                                     ", which its tasks do not hold, so the model may have read it "
                                     "off the screen. Make each a "
                                     "parameter, or a constant if it is right for every run")),
                    reasons::kUnexplainedText);
}

absl::Status ParameterizeSpec(v1::Routine& routine, const Slots& slots, v1::SessionSpec edits) {
  std::set<std::string> vouched;
  ForEachText(edits, [&](std::string& text, Syntax, absl::string_view) { vouched.insert(text); });
  absl::Status status;
  ForEachText(
      *routine.mutable_spec(), [&](std::string& text, Syntax syntax, absl::string_view field) {
        if (vouched.contains(text)) return;
        if (syntax == Syntax::kWords) {
          text = likeness::ReplaceWords(text, slots);
          return;
        }
        // Only whoever wrote it knows how a value would have to be quoted there.
        const std::string plain = absl::StrReplaceAll(text, {{"\\", ""}, {"%20", " "}});
        for (const auto& [name, value] : routine.parameters()) {
          if (!likeness::HasWords(text, value) && !likeness::HasWords(plain, value)) continue;
          status.Update(absl::InvalidArgumentError(
              absl::StrCat(field, ", ", Quote(Abbreviate(text, 200)), ", holds the value of ", name,
                           ". Give it again in the edit: with ", Slot(name),
                           " there, or unchanged if that is right")));
        }
      });
  return status;
}

}  // namespace

absl::Status Parameterize(v1::Routine& routine, const v1::SessionSpec& edits,
                          const std::string& words) {
  ASSIGN_OR_RETURN(const Slots slots, SlotsOf(routine));
  // A part of a value, typed by itself, must not pass for something that the caller said.
  RETURN_IF_ERROR(ParameterizeSteps(routine, slots, [&] {
    Slots blanks;
    for (const auto& [name, value] : routine.parameters()) blanks[value] = "\n";
    return likeness::ReplaceWords(words, blanks);
  }()));
  return ParameterizeSpec(routine, slots, edits);
}

}  // namespace steadyhand::planner
