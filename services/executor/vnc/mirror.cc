#include "services/executor/vnc/mirror.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "services/lib/base/status.h"
#include "services/lib/image/rect.h"

namespace steadyhand::executor::vnc {
namespace {

// A reader keeps its picture from one connection to the next, so no two mirrors share a version.
uint64_t NewPictureVersion() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

std::chrono::nanoseconds BoundedWait(absl::Duration timeout) {
  return absl::ToChronoNanoseconds(std::clamp(timeout, absl::ZeroDuration(), absl::Hours(24)));
}

}  // namespace

void Mirror::Resize(image::Size size) {
  const std::lock_guard lock(mutex_);
  missing_ = static_cast<size_t>(size.width) * size.height;
  painted_.assign(missing_, 0);
  picture_ = {size, std::vector<uint8_t>(missing_ * image::BitmapView::kPixelBytes),
              NewPictureVersion()};
  for (auto& [reader, damage] : damage_) damage = whole();
}

bool Mirror::Paint(image::BitmapView screen, image::Rect area) {
  const std::lock_guard lock(mutex_);
  const image::BitmapView fresh = screen.Crop(area);
  const size_t row_bytes = size_t{image::BitmapView::kPixelBytes} * area.width;
  bool differs = false;
  for (int y = 0; y < area.height; ++y) {
    const size_t first = static_cast<size_t>(area.y + y) * picture_.size.width + area.x;
    for (int x = 0; missing_ > 0 && x < area.width; ++x)
      missing_ -= 1 - std::exchange(painted_[first + x], 1);
    uint8_t* row = picture_.bytes.data() + first * image::BitmapView::kPixelBytes;
    if (std::memcmp(row, fresh.Row(y), row_bytes) == 0) continue;
    std::memcpy(row, fresh.Row(y), row_bytes);
    differs = true;
  }
  if (differs) {
    picture_.version = NewPictureVersion();
    for (auto& [reader, damage] : damage_) damage = damage ? Union(*damage, area) : area;
  }
  changed_.notify_all();
  return missing_ == 0;
}

void Mirror::Learn(absl::FunctionRef<void(Facts&)> change) {
  const std::lock_guard lock(mutex_);
  change(facts_);
  changed_.notify_all();
}

void Mirror::End(const absl::Status& why) {
  Learn([&](Facts& facts) { facts.status.Update(why); });
}

void Mirror::SetClipboard(std::optional<std::string> text) {
  const std::lock_guard lock(mutex_);
  clipboard_ = std::move(text);
}

Facts Mirror::facts() const {
  const std::lock_guard lock(mutex_);
  return facts_;
}

std::optional<std::string> Mirror::clipboard() const {
  const std::lock_guard lock(mutex_);
  return clipboard_;
}

absl::StatusOr<bool> Mirror::Await(absl::FunctionRef<bool(const Facts&)> condition,
                                   absl::Duration timeout, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const bool holds = changed_.wait_for(lock, stop, BoundedWait(timeout),
                                       [&] { return !facts_.status.ok() || condition(facts_); });
  if (!facts_.status.ok()) return facts_.status;
  return holds;
}

bool Mirror::CopyTo(Picture& picture, bool may_resize) const {
  const std::lock_guard lock(mutex_);
  if (missing_ > 0 || (!may_resize && picture.size != picture_.size)) return false;
  if (picture.version != picture_.version) picture = picture_;
  return true;
}

absl::StatusOr<std::optional<image::Rect>> Mirror::AwaitDamage(const void* reader,
                                                               absl::Duration timeout,
                                                               const std::stop_token& stop) {
  std::optional<image::Rect> taken;
  const auto take = [&](const Facts&) {
    std::optional<image::Rect>& damage = damage_.try_emplace(reader, whole()).first->second;
    if (missing_ == 0) taken = std::exchange(damage, std::nullopt);
    return taken.has_value();
  };
  RETURN_IF_ERROR(Await(take, timeout, stop).status());
  return taken;
}

void Mirror::Forget(const void* reader) {
  const std::lock_guard lock(mutex_);
  damage_.erase(reader);
}

}  // namespace steadyhand::executor::vnc
