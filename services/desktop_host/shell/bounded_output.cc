#include "services/desktop_host/shell/bounded_output.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/files.h"
#include "services/lib/base/utf8.h"
#include "services/lib/host_channel/limits.h"

namespace steadyhand::desktop_host {
namespace {

constexpr size_t kMaxSavedBytes = size_t{4} << 20;
// Two of these leave room for the note between them.
constexpr size_t kPartBytes = (host_channel::kMaxOutputBytes - 1024) / 2;
// How far a cut moves to fall between two lines.
constexpr size_t kLineSearchBytes = 512;

absl::string_view Head(absl::string_view bytes) {
  const size_t line_end = bytes.rfind('\n', kPartBytes - 1);
  if (line_end != absl::string_view::npos && line_end >= kPartBytes - kLineSearchBytes) {
    return bytes.substr(0, line_end + 1);
  }
  return bytes.substr(0, StartOfCharacter(bytes, kPartBytes));
}

absl::string_view Tail(absl::string_view bytes) {
  bytes.remove_prefix(bytes.size() - kPartBytes);
  if (const size_t line_end = bytes.find('\n'); line_end < kLineSearchBytes) {
    return bytes.substr(line_end + 1);
  }
  for (int i = 0; i < 3 && ContinuesCharacter(bytes.front()); ++i) bytes.remove_prefix(1);
  return bytes;
}

}  // namespace

void BoundedOutput::Append(absl::string_view bytes) {
  total_ += bytes.size();
  absl::StrAppend(&start_, bytes.substr(0, kMaxSavedBytes - start_.size()));
  absl::StrAppend(&end_, bytes);
  if (end_.size() > kPartBytes) end_.erase(0, end_.size() - kPartBytes);
}

void BoundedOutput::Report(const std::filesystem::path& overflow, v1::ActionResult& result) const {
  if (total_ <= host_channel::kMaxOutputBytes) {
    result.set_output(start_);
    return;
  }
  const absl::string_view head = Head(start_);
  const absl::string_view tail = Tail(end_);
  const size_t omitted = total_ - head.size() - tail.size();
  std::string advice = "To see them, send the output to a file and read that in parts.";
  if (WriteFile(overflow, start_).ok()) {
    advice = absl::StrCat(
        total_ == start_.size() ? "The whole output is" : "The output's first 4 MiB are", " in ",
        overflow.string(), ": read it in parts, or search it.");
  }
  result.set_output(absl::StrCat(head, head.back() == '\n' ? "" : "\n", "[... ", omitted,
                                 " bytes left out. ", advice, " ...]\n", tail));
  result.set_omitted_output_bytes(static_cast<int64_t>(omitted));
}

}  // namespace steadyhand::desktop_host
