#include "clients/cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <iostream>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <google/protobuf/util/json_util.h>

#include "services/lib/base/files.h"
#include "services/lib/base/shell_word.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/utf8.h"

namespace steadyhand::cli {
namespace {

bool IsControl(char32_t c) {
  const bool bidirectional = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
  return (c < 0x20 && c != '\n' && c != '\t') || (c >= 0x7F && c <= 0x9F) || bidirectional;
}

}  // namespace

std::string Printable(absl::string_view bytes) {
  std::string printable;
  while (!bytes.empty()) {
    const absl::string_view before = bytes;
    const std::optional<char32_t> character = ConsumeCodePoint(bytes);
    if (!character) {
      printable += "\uFFFD";
    } else if (IsControl(*character)) {
      absl::StrAppendFormat(&printable, "\\u%04x", static_cast<uint32_t>(*character));
    } else {
      printable.append(before.data(), before.size() - bytes.size());
    }
  }
  return printable;
}

std::string OneLine(absl::string_view bytes, size_t max_bytes) {
  return absl::StrReplaceAll(Printable(Abbreviate(absl::StripAsciiWhitespace(bytes), max_bytes)),
                             {{"\n", " "}, {"\t", " "}});
}

std::string BehindMargin(absl::string_view margin, absl::string_view bytes) {
  bytes = absl::StripTrailingAsciiWhitespace(bytes);
  if (bytes.empty()) return "";
  return absl::StrCat(
      margin, absl::StrReplaceAll(Printable(bytes), {{"\n", absl::StrCat("\n", margin)}}), "\n");
}

std::string ShellWord(absl::string_view text) {
  const bool plain = !text.empty() && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("+-./:=_", c);
  });
  if (plain) return std::string(text);
  return Printable(steadyhand::ShellWord(text));
}

std::string InvokedAs() { return ShellWord(program_invocation_name); }

std::string FormatDollars(int64_t micros) {
  constexpr int64_t kMicrosPerCent = 10'000;
  return absl::StrFormat("$%.*f", micros % kMicrosPerCent == 0 ? 2 : 4,
                         static_cast<double>(micros) / 1e6);
}

std::string FormatCount(int64_t count) {
  if (count < 1000) return absl::StrCat(count);
  return absl::StrFormat("%s,%03d", FormatCount(count / 1000), count % 1000);
}

std::string CountSessions(int64_t count) {
  return FormatCount(count) + (count == 1 ? " session" : " sessions");
}

std::string FormatLocalTime(absl::Time time) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S", time, absl::LocalTimeZone());
}

std::string FormatElapsed(absl::Duration elapsed) {
  if (elapsed < absl::Seconds(1)) return absl::StrCat(absl::ToInt64Milliseconds(elapsed), " ms");
  if (elapsed < absl::Minutes(1)) return absl::StrFormat("%.1f s", absl::ToDoubleSeconds(elapsed));
  const int64_t seconds = absl::ToInt64Seconds(elapsed);
  if (elapsed >= absl::Hours(2)) {
    const int64_t minutes = seconds / 60 % 60;
    return absl::StrCat(FormatCount(seconds / 3600), " h",
                        minutes == 0 ? "" : absl::StrCat(" ", minutes, " min"));
  }
  if (seconds % 60 == 0) return absl::StrCat(seconds / 60, " min");
  return absl::StrCat(seconds / 60, " min ", seconds % 60, " s");
}

std::string EnumWords(absl::string_view name, absl::string_view prefix) {
  // A newer service may send a value that has no name here.
  if (name.empty()) return "unknown";
  return absl::AsciiStrToLower(absl::StrReplaceAll(absl::StripPrefix(name, prefix), {{"_", " "}}));
}

std::string FormatTable(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  return FormatTable(rows, widths);
}

std::string FormatTable(const std::vector<std::vector<std::string>>& rows,
                        std::vector<size_t>& widths) {
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], CountCharacters(row[i]));
    }
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      absl::StrAppend(&line, row[i], std::string(widths[i] + 2 - CountCharacters(row[i]), ' '));
    }
    absl::StrAppend(&table, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return table;
}

absl::StatusOr<std::string> ToJson(const google::protobuf::Message& message) {
  std::string json;
  if (const auto status = google::protobuf::util::MessageToJsonString(message, &json);
      !status.ok()) {
    return absl::InternalError("cannot write JSON: " + status.ToString());
  }
  return json;
}

absl::Status PrintJson(const google::protobuf::Message& message) {
  ASSIGN_OR_RETURN(const std::string json, ToJson(message));
  // The escapes that this adds are JSON's as well.
  std::cout << Printable(json) << '\n';
  return absl::OkStatus();
}

void Note(absl::string_view text) { WriteAll(STDERR_FILENO, Printable(text) + "\n").IgnoreError(); }

}  // namespace steadyhand::cli
