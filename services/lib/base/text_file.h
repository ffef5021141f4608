#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

// Reads text as editors, Windows and spreadsheets save it. No error here shows any of the text,
// which may be a secret.
namespace steadyhand {

// Returns UTF-8 without a byte order mark or a NUL, from UTF-8 or, after such a mark, UTF-16. Line
// ends stay as they are. An error is an `ErrorAtLine`.
absl::StatusOr<std::string> DecodeText(std::string_view bytes);

// The same for a file of at most `max_bytes`. An error names the file.
absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path, size_t max_bytes);

// The only line of such a file, for a password or a key. Only the line ends after it are dropped:
// its spaces stay. An empty file and a second line are errors.
absl::StatusOr<std::string> ReadOneLineFile(const std::filesystem::path& path, size_t max_bytes);

struct NumberedLine {
  int number = 1;
  absl::string_view text;
};

// The lines of `text` that are not blank, without the space at their ends.
std::vector<NumberedLine> FilledLines(absl::string_view text);

// INVALID_ARGUMENT that reads "LINE: cause".
absl::Status ErrorAtLine(int line, absl::string_view cause);

// Turns such an error into "`file`:LINE: cause".
absl::Status InFile(absl::string_view file, const absl::Status& error_at_line);

// The line, from 1, that holds the byte at `offset`. A line ends in LF, CRLF or CR.
int LineNumberAt(absl::string_view text, size_t offset);

}  // namespace steadyhand
