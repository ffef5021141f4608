#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "clients/cli/action_words.h"
#include "services/lib/base/text.h"

namespace steadyhand::cli {

absl::StatusOr<v1::Launch> ParseLaunch(absl::string_view command) {
  v1::Launch launch;
  std::string* word = nullptr;
  char quote = 0;
  for (size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    if (quote == 0 && absl::ascii_isspace(c)) {
      word = nullptr;
      continue;
    }
    if (word == nullptr) word = launch.add_command();
    const bool escapes =
        c == '\\' && i + 1 < command.size() &&
        (quote == 0 || (quote == '"' && absl::StrContains("\"\\$`", command[i + 1])));
    if (escapes) {
      *word += command[++i];
    } else if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      *word += c;
    }
  }
  if (quote == 0 && !launch.command().empty()) return launch;
  return absl::InvalidArgumentError(absl::StrCat("the command ", Quote(Abbreviate(command, 80)),
                                                 quote == 0 ? " is empty" : " has an open quote"));
}

}  // namespace steadyhand::cli
