// The words of a command line, a line each.

#include <absl/strings/str_split.h>

#include "clients/cli/action_words.h"
#include "clients/cli/describe.h"
#include "clients/cli/options.h"
#include "clients/cli/records/filter.h"
#include "clients/cli/routine_words.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/shell_word.h"
#include "services/lib/base/text.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

void CheckFlagValue(const std::string& word) {
  if (const std::optional<absl::Duration> span = cli::ParseSpan(word)) {
    Require(cli::ParseSpan(cli::FormatSpan(*span)) == span, "a span can be written again", word);
  }
  Accepted(cli::ParseLaunch(word));
  Accepted(cli::ParseRoutineId(word));
  Accepted(cli::ParseIgnoredArea(word));
  Accepted(cli::ParseSessionName(word));
  const auto one = cli::MakeFilter({.since = word}, absl::FromUnixSeconds(1'800'000'000));
  if (Accepted(one)) RequireReadable(*one);
  Accepted(cli::MakeFilter({.states = {word}}, absl::UnixEpoch()));
  Accepted(cli::ParseLabels({word}));
  const std::string shown = cli::Printable(word);
  RequireUtf8(shown);
  Require(shown.find_first_of("\x1b\r\b") == shown.npos, "no text steers the terminal", shown);
}

}  // namespace

void FuzzCommands(absl::string_view input) {
  // No argument can hold a NUL, and the flags refuse one that is not UTF-8.
  const std::vector<std::string> words = absl::StrSplit(ToValidUtf8(Take(input, '\0')), '\n');
  CheckFlagValue(words.front());

  if (const auto actions = cli::ParseActions(words); Accepted(actions)) {
    for (const v1::Action& action : *actions) {
      RequireReadable(action);
      const std::string line = cli::Describe(action);
      Require(line.find_first_of("\x1b\r\n") == line.npos, "an action is told in a line", line);
    }
  }

  std::string command;
  for (const std::string& word : words) {
    command += ShellWord(word) + " ";
  }
  Require(std::ranges::equal(RequireOk(cli::ParseLaunch(command)).command(), words),
          "quoted words stay as they are", command);
}

}  // namespace steadyhand::fuzz
