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

#include "services/lib/base/percent.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/keys/keys.h"
#include "services/lib/likeness/words.h"
#include "services/lib/secrets/placeholders.h"
#include "services/lib/session/entered_text.h"
#include "services/lib/templating/safety.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMostTextsNamed = 20;

// A shorter value, such as a quantity, can be in another text by chance.
constexpr size_t kShortestDistinctValue = 5;

// What to put in the place of each value.
using Slots = std::map<std::string, std::string>;

absl::StatusOr<Slots> SlotsOf(const v1::Routine& routine) {
  RETURN_IF_ERROR(templating::CheckNamesAndValues("parameters", routine.parameters()));
  Slots slots;
  for (const auto& [name, value] : routine.parameters()) {
    if (value.empty()) {
      return absl::InvalidArgumentError("parameters: " + name + " needs the value that was typed");
    }
    if (const auto [other, added] = slots.emplace(value, templating::Slot(name)); !added) {
      return absl::InvalidArgumentError(absl::StrCat("parameters: ", templating::Slot(name),
                                                     " and ", other->second,
                                                     " had the same value, so they cannot be told "
                                                     "apart. Save a session in which they differ"));
    }
  }
  // These stay as they are, whatever is in their names.
  for (const v1::Secret& secret : routine.spec().secrets()) {
    slots[secrets::Placeholder(secret.name())] = secrets::Placeholder(secret.name());
  }
  for (const auto& [name, value] : routine.parameters())
    slots[templating::Slot(name)] = templating::Slot(name);
  return slots;
}

Slots DistinctOnes(Slots slots) {
  std::erase_if(slots, [](const auto& slot) { return slot.first.size() < kShortestDistinctValue; });
  return slots;
}

// A short value counts only where it is all that goes into a field.
std::string WithSlots(absl::string_view typed, const Slots& slots) {
  const Slots distinct = DistinctOnes(slots);
  std::string result;
  while (!typed.empty()) {
    const size_t end = std::min(typed.find_first_of("\t\r\n"), typed.size());
    const std::string entry(typed.substr(0, end));
    const auto whole = slots.find(entry);
    absl::StrAppend(&result,
                    whole != slots.end() ? whole->second : likeness::ReplaceWords(entry, distinct),
                    typed.substr(end, 1));
    typed.remove_prefix(std::min(end + 1, typed.size()));
  }
  return result;
}

// The character that a key press writes. Empty for a shortcut, or a key that writes none.
std::string CharacterOf(const v1::Action& action) {
  std::string character;
  for (const std::string& key :
       action.has_key_down() ? action.key_down().keys() : action.press_keys().keys()) {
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
  static const RE2 kSaysSomething(R"([\pL\pN-])");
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
    return std::ranges::any_of(routine.constants(), [&](const std::string& constant) {
      return absl::StripAsciiWhitespace(constant) == absl::StripAsciiWhitespace(text);
    });
  };
  std::string entered;
  std::set<std::string> unexplained;
  for (v1::RoutineStep& step : *routine.mutable_steps()) {
    if (step.expect().front().has_window()) {
      v1::Window& window = *step.mutable_expect()->mutable_front()->mutable_window();
      window.set_title(likeness::ReplaceWords(window.title(), slots));
    }
    if (const std::string key = CharacterOf(step.action()); !key.empty() && !is_constant(key)) {
      unexplained.insert(key);
    }
    std::string* text = step.has_action() ? EnteredText(*step.mutable_action()) : nullptr;
    if (text == nullptr || is_constant(*text)) continue;
    *text = WithSlots(*text, slots);
    entered += *text;
    for (const std::string& literal : LiteralsIn(*text)) {
      if (!is_constant(literal) && !likeness::HasWords(words, literal)) unexplained.insert(literal);
    }
  }
  for (const auto& [name, value] : routine.parameters()) {
    if (absl::StrContains(entered, templating::Slot(name))) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("parameters: the session never typed ", Quote(Abbreviate(value, 200)),
                     ", the value of ", name,
                     ", so another value would change nothing. Give it exactly as it was typed. A "
                     "short one must be all that went into its field"));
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

// The name of a parameter whose value a text still holds, in any of the usual escapings. Or empty.
std::string LeftIn(const std::string& text, const v1::Routine& routine) {
  std::string rest = absl::StrReplaceAll(text, {{"\\b", " "}, {"\\", ""}});
  for (const auto& [name, value] : routine.parameters())
    absl::StrReplaceAll({{templating::Slot(name), " "}}, &rest);
  for (const auto& [name, value] : routine.parameters()) {
    if (value.size() < kShortestDistinctValue) {
      if (likeness::HasWords(absl::StrReplaceAll(rest, {{",", " "}}), value) ||
          likeness::HasWords(rest, value))
        return name;
      continue;
    }
    for (const std::string& form :
         {value, PercentEncodeAllBut(value), absl::StrReplaceAll(value, {{" ", "+"}})}) {
      if (absl::StrContains(rest, form)) return name;
    }
  }
  return "";
}

// Short values too, but only those that it holds once.
std::string WordsWithSlots(const std::string& text, const Slots& slots) {
  Slots sure = DistinctOnes(slots);
  const std::string rest = likeness::ReplaceWords(text, sure);
  for (const auto& [value, slot] : slots) {
    if (likeness::ReplaceWords(rest, {{value, ""}}).size() + value.size() == rest.size())
      sure[value] = slot;
  }
  return likeness::ReplaceWords(text, sure);
}

absl::Status ParameterizeSpec(v1::Routine& routine, const Slots& slots, v1::SessionSpec edits) {
  std::set<std::string> vouched;
  templating::ForEachText(edits, [&](std::string& text, templating::Syntax, absl::string_view) {
    vouched.insert(text);
  });
  absl::Status status;
  const auto visit = [&](std::string& text, templating::Syntax syntax, absl::string_view field) {
    const bool as_written = vouched.contains(text);
    const std::string before = text;
    // In any other syntax, only whoever wrote it knows how a value would have to be quoted.
    if (syntax == templating::Syntax::kWords && !as_written) {
      text = WordsWithSlots(text, slots);
    } else if (syntax == templating::Syntax::kWords || syntax == templating::Syntax::kExact) {
      text = likeness::ReplaceWords(text, DistinctOnes(slots));
    }
    const std::string name = as_written ? "" : LeftIn(text, routine);
    if (name.empty()) return;
    status.Update(absl::InvalidArgumentError(
        absl::StrCat(field, ", ", Quote(Abbreviate(before, 200)), ", may hold the value of ", name,
                     ". Give it again in the edit: with ", templating::Slot(name),
                     " there, or unchanged if that is right")));
  };
  templating::ForEachText(*routine.mutable_spec(), visit);
  return status;
}

}  // namespace

absl::Status Parameterize(v1::Routine& routine, const v1::SessionSpec& edits,
                          const std::string& words) {
  ASSIGN_OR_RETURN(const Slots slots, SlotsOf(routine));
  // A part of a value, typed by itself, must not pass for something that the caller said.
  Slots blanks;
  for (const auto& [name, value] : routine.parameters()) blanks[value] = "\n";
  RETURN_IF_ERROR(ParameterizeSteps(routine, slots, likeness::ReplaceWords(words, blanks)));
  RETURN_IF_ERROR(CheckTypedValuesStayText(routine, routine.parameters()));
  RETURN_IF_ERROR(ParameterizeSpec(routine, slots, edits));
  return templating::CheckValuesStayText(routine.spec(), routine.parameters());
}

absl::Status CheckTypedValuesStayText(const v1::Routine& routine,
                                      const templating::Values& values) {
  for (int i = 0; i < routine.steps_size(); ++i) {
    v1::Action action = routine.steps(i).action();
    const std::string* text = EnteredText(action);
    if (text == nullptr) continue;
    // Like instructions, a typed text has no syntax but its placeholders.
    v1::SessionSpec words;
    words.set_instructions(*text);
    if (templating::CheckValuesStayText(std::move(words), values).ok()) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("in step ", i + 1, ", which types ", Quote(Abbreviate(*text, 200)),
                     ", a value could become a part of a placeholder"));
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::planner
