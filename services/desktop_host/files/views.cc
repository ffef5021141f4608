#include "services/desktop_host/files/views.h"

#include <algorithm>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/desktop_host/files/edits.h"
#include "services/lib/base/text.h"
#include "services/lib/base/utf8.h"
#include "services/lib/host_channel/limits.h"

namespace steadyhand::desktop_host {
namespace {

namespace fs = std::filesystem;

// Leaves room for the note.
constexpr size_t kMaxViewBytes = host_channel::kMaxOutputBytes - 512;
constexpr size_t kMaxEntries = 100'000;
constexpr int kListedLevels = 2;

std::string Shown(const fs::path& path) {
  return absl::StrContains(path.native(), '\n') ? Quote(path.native()) : path.native();
}

// Appends a line for each entry, and uses up one of `room` for it.
std::error_code List(const fs::path& folder, const fs::path& prefix, int levels, size_t& room,
                     std::string& listing) {
  std::error_code error;
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end && room > 0;
       entry.increment(error), --room) {
    entries.push_back(*entry);
  }
  std::sort(entries.begin(), entries.end());
  for (const fs::directory_entry& entry : entries) {
    std::error_code ignored;
    const fs::path name = prefix / entry.path().filename();
    if (entry.is_symlink(ignored)) {
      absl::StrAppend(&listing, Shown(name), " -> ", Shown(fs::read_symlink(entry, ignored)), "\n");
    } else if (entry.is_directory(ignored)) {
      absl::StrAppend(&listing, Shown(name), "/\n");
      if (levels > 1 && !absl::StartsWith(name.filename().native(), ".")) {
        List(entry, name, levels - 1, room, listing);
      }
    } else {
      absl::StrAppend(&listing, Shown(name), "\n");
    }
  }
  return error;
}

}  // namespace

View ViewBytes(absl::string_view content, size_t begin, size_t end) {
  View view;
  absl::string_view rest = content.substr(begin, end - begin);
  for (int number = LineAt(content, begin); !rest.empty(); ++number) {
    const absl::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    const std::string label = absl::StrFormat("%6d\t", number);
    if (view.text.size() + label.size() + line.size() <= kMaxViewBytes) {
      absl::StrAppend(&view.text, label, line);
      rest.remove_prefix(line.size());
      continue;
    }
    std::string advice = absl::StrCat("view from line ", number, " of ", CountLines(content));
    if (view.text.empty()) {
      const absl::string_view part =
          line.substr(0, StartOfCharacter(line, kMaxViewBytes - label.size()));
      absl::StrAppend(&view.text, label, part, "\n");
      rest.remove_prefix(part.size());
      advice = absl::StrCat("view the same path with ", kOffsetMark, end - rest.size(),
                            " at its end, because line ", number, " is too long for one view");
    }
    view.omitted_bytes = rest.size();
    absl::StrAppend(&view.text, "[... ", rest.size(), " bytes left out. To read on, ", advice,
                    ". ...]\n");
    break;
  }
  return view;
}

absl::StatusOr<View> ViewLines(absl::string_view content, int first, int last) {
  const int lines = CountLines(content);
  if (first < 0 || first > std::max(lines, 1)) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no line ", first, "; it has ", lines, " lines"));
  }
  if (last < -1 || (last > 0 && last < first)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the last line, ", last, ", comes before the first, ", first));
  }
  const size_t end = last > 0 && last < lines ? StartOfLine(content, last + 1) : content.size();
  return ViewBytes(content, StartOfLine(content, first), end);
}

absl::StatusOr<View> ViewFolder(const fs::path& folder, int first, int last) {
  std::string listing;
  size_t room = kMaxEntries;
  if (const std::error_code error = List(folder, "", kListedLevels, room, listing)) {
    return absl::ErrnoToStatus(error.value(), "cannot list it");
  }
  if (room == 0) absl::StrAppend(&listing, "[The listing stops at ", kMaxEntries, " entries.]\n");
  return ViewLines(listing, first, last);
}

}  // namespace steadyhand::desktop_host
