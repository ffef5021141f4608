#include "services/lib/templating/slots.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include "services/lib/base/percent.h"
#include "services/lib/base/shell_word.h"
#include "services/lib/base/text.h"

namespace steadyhand::templating {
namespace {

constexpr size_t kMostParameters = 64;
constexpr size_t kLongestValue = 4096;

void VisitMatch(v1::TextMatch& match, TextVisitor visit) {
  if (match.has_equals()) visit(*match.mutable_equals(), Syntax::kExact, "a check");
  if (match.has_contains()) visit(*match.mutable_contains(), Syntax::kExact, "a check");
  if (match.has_pattern()) visit(*match.mutable_pattern(), Syntax::kPattern, "a check's pattern");
}

void VisitCheck(v1::Check& check, TextVisitor visit) {
  if (check.has_question()) visit(*check.mutable_question(), Syntax::kWords, "a check");
  if (check.has_command()) {
    v1::CommandCheck& command = *check.mutable_command();
    visit(*command.mutable_run(), Syntax::kShell, "a check's command");
    if (command.has_output()) VisitMatch(*command.mutable_output(), visit);
  }
  if (check.has_file()) {
    v1::FileCheck& file = *check.mutable_file();
    visit(*file.mutable_path(), Syntax::kArgument, "a check's path");
    if (file.has_content()) VisitMatch(*file.mutable_content(), visit);
  }
  if (check.has_page()) {
    v1::PageCheck& page = *check.mutable_page();
    visit(*page.mutable_selector(), Syntax::kSelector, "a check's selector");
    if (page.has_url()) VisitMatch(*page.mutable_url(), visit);
    if (page.has_title()) VisitMatch(*page.mutable_title(), visit);
    if (page.has_text()) VisitMatch(*page.mutable_text(), visit);
  }
}

void VisitLaunch(v1::Launch& launch, TextVisitor visit) {
  // As in `python3 -c` and `xterm -e`.
  static const RE2 kRunsWhatFollows("-[a-z]?[a-z]?c|-e|--command|--eval");
  static const RE2 kHoldsScript("(?s)--(command|eval)=.*");
  static const RE2 kShell("(.*/)?(a|ba|da|k|z)?sh");
  static const RE2 kShellRunsWhatFollows("-[a-zA-Z]*c[a-zA-Z]*");
  static const RE2 kOption("[-+].*");
  static const RE2 kTakesValue("[-+][a-zA-Z]*[oO]");
  bool is_script = true;
  bool in_shell = false;
  bool is_value = false;
  for (std::string& word : *launch.mutable_command()) {
    visit(word,
          is_script || RE2::FullMatch(word, kHoldsScript) ? Syntax::kScript : Syntax::kArgument,
          "an application's command");
    // A shell's script is its first word that is no option, as in `bash -c -o pipefail -- SCRIPT`.
    const bool is_still_to_come = is_script && (is_value || RE2::FullMatch(word, kOption));
    is_script = RE2::FullMatch(word, kRunsWhatFollows) ||
                (in_shell && (is_still_to_come || RE2::FullMatch(word, kShellRunsWhatFollows)));
    is_value = RE2::FullMatch(word, kTakesValue);
    in_shell = in_shell || RE2::FullMatch(word, kShell);
  }
}

std::string Escaped(const std::string& value, Syntax syntax) {
  if (syntax == Syntax::kShell) return ShellWord(value);
  if (syntax == Syntax::kPattern) return RE2::QuoteMeta(value);
  return syntax == Syntax::kUrl ? PercentEncodeAllBut(value) : value;
}

}  // namespace

std::string Slot(const std::string& name) { return absl::StrCat("{{", name, "}}"); }

absl::Status CheckNamesAndValues(absl::string_view field, const Values& values) {
  if (values.size() > kMostParameters) {
    return absl::InvalidArgumentError(absl::StrCat(field, " has more than ", kMostParameters));
  }
  for (const auto& [name, value] : values) {
    const std::string place = absl::StrCat(field, ": ", Quote(Abbreviate(name, 80)));
    if (!RE2::FullMatch(name, R"(\w{1,63})")) {
      return absl::InvalidArgumentError(place + " is not 1 to 63 letters, digits or \"_\"");
    }
    // A tab or a line break would be a key that the routine does not expect.
    if (value.size() > kLongestValue || RE2::PartialMatch(value, R"(\p{Cc}|\{\{)")) {
      return absl::InvalidArgumentError(
          absl::StrCat(place, " must be one line of at most ", kLongestValue,
                       " bytes, without control characters or \"{{\""));
    }
  }
  return absl::OkStatus();
}

void ForEachText(v1::SessionSpec& spec, TextVisitor visit) {
  visit(*spec.mutable_instructions(), Syntax::kWords, "instructions");
  visit(*spec.mutable_business_key(), Syntax::kExact, "business_key");
  for (auto& [key, value] : *spec.mutable_labels()) visit(value, Syntax::kExact, "a label");
  for (v1::Goal& goal : *spec.mutable_goals()) {
    for (std::string* text :
         {goal.mutable_task(), goal.mutable_expected_screen(), goal.mutable_done_when()}) {
      visit(*text, Syntax::kWords, "a goal");
    }
    for (v1::Check& check : *goal.mutable_checks()) VisitCheck(check, visit);
  }
  for (v1::OutputFile& output : *spec.mutable_outputs()) {
    visit(*output.mutable_path(), Syntax::kArgument, "an output's path");
  }
  if (spec.has_browser()) {
    visit(*spec.mutable_browser()->mutable_entry_url(), Syntax::kUrl, "browser.entry_url");
  }
  if (!spec.has_desktop()) return;
  visit(*spec.mutable_desktop()->mutable_clipboard(), Syntax::kExact, "desktop.clipboard");
  for (v1::Launch& launch : *spec.mutable_desktop()->mutable_applications()) {
    VisitLaunch(launch, visit);
  }
}

std::string Filled(absl::string_view text, const Values& values, Syntax syntax) {
  std::vector<std::pair<std::string, std::string>> slots;
  for (const auto& [name, value] : values) slots.emplace_back(Slot(name), Escaped(value, syntax));
  return absl::StrReplaceAll(text, slots);
}

}  // namespace steadyhand::templating
