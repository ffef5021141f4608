#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

namespace steadyhand::stand_in {

// Where a task stands in a script. A summary carries it to the conversation that follows.
struct Bookmark {
  // A digest of the original task, by which faults are counted.
  std::string task;
  bool verifies = false;
  int64_t turns_played = 0;
  // By index, the conversations that the task matched, each with what it captured. The choice
  // among them stays open, since the model or the screen may yet change.
  std::map<size_t, std::vector<std::string>> captures;
  // What the next turn expects and the summarized results held.
  std::vector<std::string> seen;
};

std::string WriteBookmark(const Bookmark& bookmark);
// The furthest of the undamaged bookmarks in `text`.
std::optional<Bookmark> FindBookmark(absl::string_view text);

}  // namespace steadyhand::stand_in
