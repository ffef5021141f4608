#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

// What the editor shows. A view that is cut short ends with a note on how to read on.
namespace steadyhand::desktop_host {

// After a path, and before an offset from which to view the file.
inline constexpr absl::string_view kOffsetMark = "#byte=";

struct View {
  std::string text;
  size_t omitted_bytes = 0;
};

// The bytes from `begin` to `end`, each line after its number and a tab.
View ViewBytes(absl::string_view content, size_t begin, size_t end);

// Lines `first` to `last`, from 1. A `first` of 0 is the start, and a `last` of 0 or -1 the end.
absl::StatusOr<View> ViewLines(absl::string_view content, int first, int last);

// Two levels of a folder in order, one entry a line. Hidden folders and links are not entered.
absl::StatusOr<View> ViewFolder(const std::filesystem::path& folder, int first, int last);

}  // namespace steadyhand::desktop_host
