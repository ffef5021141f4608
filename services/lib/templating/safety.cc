#include "services/lib/templating/safety.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::templating {
namespace {

constexpr int kMostSlotsInAText = 1000;

// Whether the shell is surely outside all quotes, comments, here-documents and arithmetic at the
// end of `source`. It knows only plain commands, and says no to anything else.
bool EndsInPlainShell(const std::string& source) {
  static const RE2 kPlain(R"re((?ms)(?:[^'"`\\$#<(\[]|\\.|'[^']*'|)re"
                          R"re("(?:[^"`\\$]|\\.|\$\w|\$\{\w+\})*"|)re"
                          R"re(\$[\w?(]|\$\{\w+\}|(?:^|\s)#[^\n]*\n|[<(]|\[ )*)re");
  static const RE2 kNested(R"((?:^|[^<])<<(?:[^<]|$)|\(\()");
  return RE2::FullMatch(source, kPlain) && !RE2::PartialMatch(source, kNested);
}

// Whether what follows `pattern` is outside any escape, class, count and \Q.
bool EndsInPlainPattern(const std::string& pattern) {
  static const RE2 kPlain(R"((?s)(?:[^\\\[]|\\[^Q]|)"
                          R"(\[\^?(?:\[:\w+:\]|[^\]\\\[^]|\\.)(?:\[:\w+:\]|[^\]\\\[]|\\.)*\])*)");
  static const RE2 kOpen(R"((?:^|[^\\])(?:\{[\d,]*|\(\?\w*)$)");
  return RE2::FullMatch(pattern, kPlain) && !RE2::PartialMatch(pattern, kOpen);
}

// What is wrong with `value` behind the text `before`, or nothing.
std::string Objection(std::string_view before, const std::string& slot, const std::string& value,
                      Syntax syntax) {
  static const RE2 kName(R"([\pL\pN_-]+)");
  if (syntax == Syntax::kShell && !EndsInPlainShell(std::string(before))) {
    return absl::StrCat("could become shell syntax there. Write it outside any quotes, or begin ",
                        "the command with value=", slot, "; and use \"$value\"");
  }
  if (syntax == Syntax::kPattern && !EndsInPlainPattern(std::string(before))) {
    return "could become a part of the pattern's syntax there. Write it outside any brackets, and "
           "not after a backslash";
  }
  if (syntax == Syntax::kScript) {
    return "would be run as a program there. Pass it as an argument of its own";
  }
  if (syntax == Syntax::kSelector && !before.starts_with("text=") &&
      !RE2::FullMatch(value, kName)) {
    return "can hold only letters, digits, \"_\" and \"-\" there";
  }
  return "";
}

// Each "{{" with what follows it, up to a "}".
std::vector<std::string> OpeningsIn(const std::string& text) {
  std::vector<std::string> openings;
  for (size_t at = text.find("{{"); at != std::string::npos; at = text.find("{{", at + 1)) {
    constexpr size_t kLongestPlaceholder = 80;
    const std::string rest = text.substr(at, kLongestPlaceholder);
    openings.push_back(rest.substr(0, rest.find('}')));
  }
  return openings;
}

absl::Status CheckText(const std::string& text, Syntax syntax, const Values& values) {
  if (!absl::StrContains(text, "{{")) return absl::OkStatus();
  // Unlike any value, so that a slot within a secret's placeholder shows too.
  Values neutral;
  for (const auto& [name, value] : values) neutral[name] = "\x01";
  int slots = 0;
  for (const auto& [name, value] : values) {
    const std::string slot = Slot(name);
    for (size_t at = text.find(slot); at != std::string::npos; at = text.find(slot, at + 1)) {
      if (++slots > kMostSlotsInAText) {
        return absl::InvalidArgumentError(
            absl::StrCat("more than ", kMostSlotsInAText, " values in one text"));
      }
      const std::string objection =
          Objection(std::string_view(text).substr(0, at), slot, value, syntax);
      if (!objection.empty()) return absl::InvalidArgumentError(absl::StrCat(slot, " ", objection));
    }
  }
  if (OpeningsIn(Filled(text, values, syntax)) == OpeningsIn(Filled(text, neutral, syntax))) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("a value would become a part of a placeholder");
}

}  // namespace

absl::Status CheckValuesStayText(v1::SessionSpec spec, const Values& values) {
  absl::Status status;
  ForEachText(spec, [&](std::string& text, Syntax syntax, absl::string_view field) {
    const absl::Status found = CheckText(text, syntax, values);
    if (found.ok()) return;
    status.Update(Annotate(found, absl::StrCat(field, ", ", Quote(Abbreviate(text, 200)))));
  });
  return status;
}

}  // namespace steadyhand::templating
