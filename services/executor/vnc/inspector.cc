#include "services/executor/vnc/inspector.h"

#include <gvnc.h>

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "services/lib/base/big_endian.h"
#include "services/lib/base/status.h"

namespace steadyhand::executor::vnc {
namespace {

constexpr uint8_t kUpdateMessage = 0;
constexpr uint8_t kBellMessage = 2;
constexpr uint8_t kCutTextMessage = 3;

constexpr size_t kChallengeBytes = 16;
constexpr size_t kServerInitBytes = 24;
constexpr size_t kRectangleBytes = 12;
constexpr uint64_t kBytesOfAPixel = 4;

// libgvnc takes a refusal with a longer reason for a welcome.
constexpr uint32_t kLongestRefusal = 1023;
constexpr uint32_t kLongestCursorSide = 1024;
// For the palettes of a thin rectangle's tiles.
constexpr uint64_t kCompressionSlack = 64 << 10;

template <typename... Words>
absl::Status Breach(const Words&... words) {
  return absl::UnavailableError(absl::StrCat("it broke the protocol, with ", words...));
}

}  // namespace

Inspector::Inspector(int minor, bool has_password) : gives_reasons_(minor == 8) {
  const bool has_verdict = has_password || minor == 8;
  skipped_ = has_password ? kChallengeBytes : 0;
  size_ = has_verdict ? 4 : kServerInitBytes;
  step_ = has_verdict ? &Inspector::OnVerdict : &Inspector::OnScreen;
}

absl::Status Inspector::Inspect(absl::string_view bytes) {
  while (!bytes.empty()) {
    const size_t passed = std::min<uint64_t>(skipped_, bytes.size());
    skipped_ -= passed;
    const absl::string_view piece = bytes.substr(passed, size_ - head_.size());
    head_.append(piece.data(), piece.size());
    bytes.remove_prefix(passed + piece.size());
    if (head_.size() == size_) RETURN_IF_ERROR((this->*step_)());
  }
  return absl::OkStatus();
}

absl::Status Inspector::Expect(uint64_t skipped, size_t size, Step step) {
  skipped_ = skipped;
  size_ = size;
  step_ = step;
  head_.clear();
  return absl::OkStatus();
}

absl::Status Inspector::GoOnAfter(uint64_t skipped) {
  if (rectangles_left_ == 0) return Expect(skipped, 1, &Inspector::OnMessage);
  --rectangles_left_;
  return Expect(skipped, kRectangleBytes, &Inspector::OnRectangle);
}

uint32_t Inspector::NumberAt(size_t offset, size_t size) const {
  return FromBigEndian(absl::string_view(head_).substr(offset, size));
}

absl::Status Inspector::OnVerdict() {
  if (NumberAt(0, 4) == 0) return Expect(0, kServerInitBytes, &Inspector::OnScreen);
  return gives_reasons_ ? Expect(0, 4, &Inspector::OnReasonSize) : GoOnAfter(0);
}

absl::Status Inspector::OnReasonSize() {
  if (NumberAt(0, 4) > kLongestRefusal) return absl::PermissionDeniedError("it refused the login");
  return GoOnAfter(NumberAt(0, 4));
}

// libgvnc itself limits the name and a cut text, and keeps rectangles on the screen.
absl::Status Inspector::OnScreen() { return GoOnAfter(NumberAt(20, 4)); }

absl::Status Inspector::OnCutText() { return GoOnAfter(NumberAt(3, 4)); }

absl::Status Inspector::OnMessage() {
  switch (const uint32_t type = NumberAt(0, 1)) {
    case kUpdateMessage:
      return Expect(1, 2, &Inspector::OnUpdate);
    case kBellMessage:
      return GoOnAfter(0);
    case kCutTextMessage:
      return Expect(0, 7, &Inspector::OnCutText);
    default:
      return Breach("a message of type ", type);
  }
}

absl::Status Inspector::OnUpdate() {
  rectangles_left_ = NumberAt(0, 2);
  if (rectangles_left_ == 0) saw_empty_update_ = true;
  return GoOnAfter(0);
}

absl::Status Inspector::OnRectangle() {
  const uint32_t width = NumberAt(4, 2);
  const uint32_t height = NumberAt(6, 2);
  pixels_ = uint64_t{width} * height;
  switch (const auto encoding = static_cast<int32_t>(NumberAt(8, 4))) {
    case VNC_CONNECTION_ENCODING_RAW:
      return GoOnAfter(pixels_ * kBytesOfAPixel);
    case VNC_CONNECTION_ENCODING_COPY_RECT:
      return GoOnAfter(4);
    case VNC_CONNECTION_ENCODING_ZRLE:
      return Expect(0, 4, &Inspector::OnCompressedSize);
    case VNC_CONNECTION_ENCODING_RICH_CURSOR:
      if (std::max(width, height) > kLongestCursorSide)
        return Breach("a pointer of ", width, "x", height, " pixels");
      return GoOnAfter(pixels_ * kBytesOfAPixel + (uint64_t{width} + 7) / 8 * height);
    case VNC_CONNECTION_ENCODING_LED_STATE:
      return GoOnAfter(1);
    case VNC_CONNECTION_ENCODING_DESKTOP_RESIZE:
    case VNC_CONNECTION_ENCODING_POINTER_CHANGE:
    case VNC_CONNECTION_ENCODING_EXT_KEY_EVENT:
      return GoOnAfter(0);
    default:
      return Breach("the encoding ", encoding, ", which was not asked for");
  }
}

absl::Status Inspector::OnCompressedSize() {
  const uint32_t size = NumberAt(0, 4);
  // Given none, libgvnc would take the messages that follow for the pixels.
  if ((size == 0 && pixels_ > 0) || size > pixels_ * (kBytesOfAPixel + 1) + kCompressionSlack)
    return Breach(size, " compressed bytes for ", pixels_, " pixels");
  return GoOnAfter(size);
}

}  // namespace steadyhand::executor::vnc
