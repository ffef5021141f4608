#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/lib/image/bitmap.h"

namespace steadyhand::executor::vnc {

// A whole screen.
struct Picture {
  image::BitmapView view() const {
    return {bytes.data(), size, ptrdiff_t{size.width} * image::BitmapView::kPixelBytes};
  }

  image::Size size;
  std::vector<uint8_t> bytes;
  // Tells a copy that is out of date.
  uint64_t version = 0;
};

// What a server has said, apart from pixels.
struct Facts {
  // Why the connection has ended.
  absl::Status status;
  bool is_qemu = false;
  // If not, the guest has a mouse that only knows how far it has moved.
  bool has_absolute_pointer = true;
  // Absent if the server does not tell.
  std::optional<bool> caps_lock;
  std::optional<bool> num_lock;
  // The last probe that was answered while pixels covered the whole screen.
  uint64_t answered_probe = 0;
};

// Our copy of the server's state, for one connection. Thread-safe.
class Mirror {
 public:
  // Nothing is known of the new screen's pixels.
  void Resize(image::Size size);
  // Takes `area` from a picture of the screen's size. Returns whether pixels now cover the screen.
  bool Paint(image::BitmapView screen, image::Rect area);
  void Learn(absl::FunctionRef<void(Facts&)> change);
  // The first reason stays.
  void End(const absl::Status& why);
  // In Latin-1. Absent: more than we keep.
  void SetClipboard(std::optional<std::string> text);

  Facts facts() const;
  std::optional<std::string> clipboard() const;
  // False if `timeout` passes or a stop is requested first. An error once the connection has ended.
  absl::StatusOr<bool> Await(absl::FunctionRef<bool(const Facts&)> condition,
                             absl::Duration timeout, const std::stop_token& stop = {});

  // Brings `picture` up to date, unless pixels are missing or it would have to change its size and
  // may not. Returns whether it did.
  bool CopyTo(Picture& picture, bool may_resize) const;
  // A rectangle around the pixels that have changed since `reader` last got one, which at first is
  // the whole screen. Nothing while pixels are missing.
  absl::StatusOr<std::optional<image::Rect>> AwaitDamage(const void* reader, absl::Duration timeout,
                                                         const std::stop_token& stop);
  void Forget(const void* reader);

 private:
  image::Rect whole() const { return {0, 0, picture_.size.width, picture_.size.height}; }

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Facts facts_;
  std::optional<std::string> clipboard_ = "";
  Picture picture_;
  // Which pixels have come since the last resize, and how many have not.
  std::vector<uint8_t> painted_;
  size_t missing_ = 1;
  std::map<const void*, std::optional<image::Rect>> damage_;
};

}  // namespace steadyhand::executor::vnc
