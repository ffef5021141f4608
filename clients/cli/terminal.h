#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>
#include <google/protobuf/message.h>

// Text for a person at a terminal. Whatever comes from outside goes through `Printable`.
namespace steadyhand::cli {

// Valid UTF-8 in which nothing but line breaks and tabs moves the cursor, changes the terminal or
// reorders text. Such characters are shown as escapes.
std::string Printable(absl::string_view bytes);
// The same on one line, made from at most `max_bytes`.
std::string OneLine(absl::string_view bytes, size_t max_bytes);
// Whole lines, each behind `margin`. Empty if there is nothing but white space.
std::string BehindMargin(absl::string_view margin, absl::string_view bytes);
// One word of a command that the user can paste into a shell.
std::string ShellWord(absl::string_view text);
// This program, as such a word.
std::string InvokedAs();

// "$0.0042", "$5.00".
std::string FormatDollars(int64_t micros);
// "12,345".
std::string FormatCount(int64_t count);
// "1 session", "1,200 sessions".
std::string CountSessions(int64_t count);
// "2026-06-30 14:00:00", in the user's time zone.
std::string FormatLocalTime(absl::Time time);
// "85 ms", "1.2 s", "3 min 20 s", "1,200 h 5 min".
std::string FormatElapsed(absl::Duration elapsed);
// An enum value's name in lower case, without `prefix`: "step limit".
std::string EnumWords(absl::string_view name, absl::string_view prefix);

// Aligns the columns of rows of printable cells.
std::string FormatTable(const std::vector<std::vector<std::string>>& rows);
// The same for a part of a table. `widths` are those of the parts before, and grow as needed.
std::string FormatTable(const std::vector<std::vector<std::string>>& rows,
                        std::vector<size_t>& widths);

absl::StatusOr<std::string> ToJson(const google::protobuf::Message& message);
// Prints a line of proto JSON on standard output.
absl::Status PrintJson(const google::protobuf::Message& message);
// Prints a remark on standard error, which keeps standard output for results. Thread-safe.
void Note(absl::string_view text);

}  // namespace steadyhand::cli
