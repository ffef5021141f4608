#include "services/executor/staleness/timeline.h"

#include <algorithm>
#include <utility>

namespace steadyhand::executor {
namespace {

// Whatever their size: the model's, a verifier's and an approver's.
constexpr size_t kMinFrames = 3;
constexpr size_t kMaxSteps = 600;

}  // namespace

void Timeline::See(std::optional<image::BitmapView> screen, const WindowStack& windows, Cause cause,
                   absl::Time now, const std::vector<bool>& drawn_rows) {
  Squares changed =
      screen ? last_look_.pixels.Update(*screen, drawn_rows) : Squares(last_look_.pixels.size());
  if (!changed.empty() || windows != last_look_.windows) {
    steps_.push_back(
        {last_look_.time, now, cause, std::move(changed), last_look_.windows, windows});
    if (steps_.size() > kMaxSteps) steps_.pop_front();
    if (cause != Cause::kUnknown) as_the_session_left_it_ = last_look_.pixels;
  }
  last_look_.time = now;
  last_look_.windows = windows;
}

void Timeline::Keep(absl::string_view sha256) {
  std::erase_if(frames_, [&](const Frame& frame) { return frame.sha256 == sha256; });
  frames_.push_front(last_look_);
  frames_.front().sha256 = std::string(sha256);

  size_t kept = 1;
  size_t bytes = frames_.front().pixels.BytesNotSharedWith({});
  for (; kept < std::min(frames_.size(), kMaxFrames); ++kept) {
    bytes += frames_[kept].pixels.BytesNotSharedWith(frames_[kept - 1].pixels);
    if (kept >= kMinFrames && bytes > kMaxFrameBytes) break;
  }
  frames_.resize(kept);
}

const Timeline::Frame* Timeline::Find(absl::string_view sha256) const {
  const auto found =
      std::ranges::find_if(frames_, [&](const Frame& frame) { return frame.sha256 == sha256; });
  return found == frames_.end() ? nullptr : &*found;
}

}  // namespace steadyhand::executor
