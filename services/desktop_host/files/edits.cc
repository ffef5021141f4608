#include "services/desktop_host/files/edits.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "services/lib/base/byte_order_mark.h"

namespace steadyhand::desktop_host {
namespace {

constexpr size_t kNone = absl::string_view::npos;
constexpr size_t kMaxMatchesNamed = 20;

std::string WithLf(absl::string_view text) { return absl::StrReplaceAll(text, {{"\r\n", "\n"}}); }

// Where an offset into WithLf(content) lies in `content`.
size_t OriginalOffset(absl::string_view content, size_t offset) {
  size_t position = 0;
  for (; offset > 0; --offset) position += content.substr(position, 2) == "\r\n" ? 2 : 1;
  return position;
}

// Overlapping ones too. Stops one past kMaxMatchesNamed.
std::vector<size_t> FindMatches(absl::string_view text, absl::string_view passage) {
  std::vector<size_t> matches;
  for (size_t from = 0; matches.size() <= kMaxMatchesNamed; from = matches.back() + 1) {
    // Unlike find, memmem stays linear on repetitive text.
    const void* found =
        memmem(text.data() + from, text.size() - from, passage.data(), passage.size());
    if (found == nullptr) break;
    matches.push_back(static_cast<const char*>(found) - text.data());
  }
  return matches;
}

absl::Status SeveralMatches(absl::string_view text, const std::vector<size_t>& matches) {
  std::vector<int> lines(std::min(matches.size(), kMaxMatchesNamed));
  for (size_t i = 0; i < lines.size(); ++i) lines[i] = LineAt(text, matches[i]);
  return absl::InvalidArgumentError(
      absl::StrCat("the old text occurs ", matches.size() > lines.size() ? "more than " : "",
                   lines.size(), " times, at lines ", absl::StrJoin(lines, ", "),
                   "; include more of its surroundings to single one out"));
}

// The line break that ends at `line_feed`.
absl::string_view BreakEndingAt(absl::string_view content, size_t line_feed) {
  return line_feed > 0 && content[line_feed - 1] == '\r' ? "\r\n" : "\n";
}

// That of the line at `offset`, or else of the line before. `fallback` decides in a file with none.
absl::string_view BreakNear(absl::string_view content, size_t offset, absl::string_view fallback) {
  size_t line_feed = content.find('\n', offset);
  if (line_feed == kNone) line_feed = content.rfind('\n');
  if (line_feed != kNone) return BreakEndingAt(content, line_feed);
  return absl::StrContains(fallback, "\r\n") ? "\r\n" : "\n";
}

// Gives each LF of `text` the style of its counterpart in `replaced`, and the others `style`.
std::string Restyle(absl::string_view text, absl::string_view replaced, absl::string_view style) {
  std::string styled;
  for (const char byte : text) {
    if (byte != '\n') {
      styled += byte;
    } else if (const size_t line_feed = replaced.find('\n'); line_feed != kNone) {
      absl::StrAppend(&styled, BreakEndingAt(replaced, line_feed));
      replaced.remove_prefix(line_feed + 1);
    } else {
      absl::StrAppend(&styled, style);
      replaced = {};
    }
  }
  return styled;
}

Edit Splice(absl::string_view content, size_t begin, size_t end, absl::string_view text) {
  return {absl::StrCat(content.substr(0, begin), text, content.substr(end)),
          LineAt(content, begin)};
}

}  // namespace

absl::StatusOr<Edit> Replace(absl::string_view content, absl::string_view old_text,
                             absl::string_view new_text) {
  if (old_text.empty()) return absl::InvalidArgumentError("the old text is empty");
  // A passage that stops between a CR and its LF ends with its line.
  if (absl::EndsWith(old_text, "\r") &&
      absl::StrContains(WithLf(content), WithLf(absl::StrCat(old_text, "\n"))) &&
      absl::StrContains(content, "\r\n")) {
    return Replace(content, absl::StrCat(old_text, "\n"), absl::StrCat(new_text, "\n"));
  }
  const std::string text = WithLf(content);
  const std::string before = WithLf(old_text);
  const std::string after = WithLf(new_text);
  const std::vector<size_t> matches = FindMatches(text, before);
  if (matches.empty()) {
    return absl::NotFoundError(
        "the old text does not occur in it; spaces and tabs must match exactly");
  }
  if (matches.size() > 1) return SeveralMatches(text, matches);

  // What both texts begin and end with is left alone, so mixed line breaks there survive.
  const size_t prefix = std::ranges::mismatch(before, after).in1 - before.begin();
  const size_t suffix = std::min<size_t>(
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first -
          before.rbegin(),
      std::min(before.size(), after.size()) - prefix);
  const size_t begin = OriginalOffset(content, matches[0] + prefix);
  const size_t end = OriginalOffset(content, matches[0] + before.size() - suffix);
  return Splice(content, begin, end,
                Restyle(absl::string_view(after).substr(prefix, after.size() - prefix - suffix),
                        content.substr(begin, end - begin), BreakNear(content, end, new_text)));
}

absl::StatusOr<Edit> Insert(absl::string_view content, int after_line, absl::string_view text) {
  const size_t top = ByteOrderMarkLength(content);
  const int lines = CountLines(content);
  if (after_line < 0 || after_line > lines) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no line ", after_line, " to insert after; choose 0 to ", lines));
  }
  const size_t offset = std::max(StartOfLine(content, after_line + 1), top);
  std::string added = WithLf(text);
  if (offset > top && content[offset - 1] != '\n') {
    added.insert(0, "\n");
  } else if (!absl::EndsWith(added, "\n")) {
    added += '\n';
  }
  const absl::string_view style = BreakNear(content, offset == 0 ? 0 : offset - 1, text);
  return Splice(content, offset, offset, Restyle(added, "", style));
}

int CountLines(absl::string_view content) {
  return content.empty() ? 0 : LineAt(content, content.size() - 1);
}

int LineAt(absl::string_view content, size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(content.substr(0, offset), '\n'));
}

size_t StartOfLine(absl::string_view content, int line) {
  size_t offset = 0;
  for (; line > 1; --line) {
    const size_t line_feed = content.find('\n', offset);
    if (line_feed == kNone) return content.size();
    offset = line_feed + 1;
  }
  return offset;
}

}  // namespace steadyhand::desktop_host
