#pragma once

#include <string>

#include <absl/status/statusor.h>

// Changes to a file's bytes, in any encoding that keeps ASCII's line breaks.
namespace steadyhand::desktop_host {

struct Edit {
  std::string content;
  // Where the change begins, from 1.
  int line;
};

// Replaces the one occurrence of `old_text`, in which LF and CRLF match alike. New line breaks take
// the style of those at that place.
absl::StatusOr<Edit> Replace(absl::string_view content, absl::string_view old_text,
                             absl::string_view new_text);

// Adds whole lines, with the style of line break at that place. A byte order mark stays first.
absl::StatusOr<Edit> Insert(absl::string_view content, int after_line, absl::string_view text);

// A last line counts even without a line break.
int CountLines(absl::string_view content);
// The line, from 1, that holds the byte at `offset`.
int LineAt(absl::string_view content, size_t offset);
// The offset at which a line begins, or the size if there is no such line.
size_t StartOfLine(absl::string_view content, int line);

}  // namespace steadyhand::desktop_host
