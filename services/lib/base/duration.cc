#include "services/lib/base/duration.h"

#include <algorithm>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace steadyhand {
namespace {

struct TimeUnit {
  // With a space before and after each.
  absl::string_view names;
  // In a unit that Abseil knows.
  absl::string_view symbol;
  int factor = 1;
};

constexpr TimeUnit kTimeUnits[] = {
    {" ns ", "ns"},
    {" us ", "us"},
    {" ms millisecond milliseconds ", "ms"},
    {" s sec secs second seconds ", "s"},
    {" m min mins minute minutes ", "m"},
    {" h hr hrs hour hours ", "h"},
    {" d day days ", "h", 24},
};

// Also removes the space after what it returns.
absl::string_view ConsumeWhile(absl::string_view& text, bool (*belongs)(unsigned char)) {
  const absl::string_view run =
      text.substr(0, std::find_if_not(text.begin(), text.end(), belongs) - text.begin());
  text = absl::StripLeadingAsciiWhitespace(text.substr(run.size()));
  return run;
}

bool IsInNumber(unsigned char c) { return absl::ascii_isdigit(c) || c == '.'; }

}  // namespace

std::optional<absl::Duration> DurationFromText(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (text == "0") return absl::ZeroDuration();
  const bool negative = absl::ConsumePrefix(&text, "-");
  absl::Duration total;
  bool after_hours = false;
  do {
    const absl::string_view number = ConsumeWhile(text, IsInNumber);
    const absl::string_view written = ConsumeWhile(text, absl::ascii_isalpha);
    // "6M" may mean months, and a retention of six minutes deletes for good.
    if (written == "M" && !after_hours) return std::nullopt;
    const std::string name = absl::StrCat(" ", absl::AsciiStrToLower(written), " ");
    const TimeUnit* unit = std::ranges::find_if(
        kTimeUnits, [&](const TimeUnit& known) { return absl::StrContains(known.names, name); });
    absl::Duration part;
    if (unit == std::end(kTimeUnits) ||
        !absl::ParseDuration(absl::StrCat(number, unit->symbol), &part)) {
      return std::nullopt;
    }
    total += part * unit->factor;
    after_hours = unit->symbol == "h" && unit->factor == 1;
  } while (!text.empty());
  if (total == absl::InfiniteDuration()) return std::nullopt;
  return negative ? -total : total;
}

}  // namespace steadyhand
