#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

namespace steadyhand::executor::vnc {

// Follows what a server sends once security is agreed on, ahead of libgvnc. That allocates whatever
// size a server names, and decodes encodings that it has not asked for, and a server within the
// guest is in the session's hands. Keeps only the head of one message. Not thread-safe.
class Inspector {
 public:
  // `minor` is the protocol's version: 3, 7 or 8.
  Inspector(int minor, bool has_password);

  // The next bytes, in pieces of any size. After an error they must not be passed on.
  absl::Status Inspect(absl::string_view bytes);
  // Whether an update without rectangles has come since the last call.
  bool TakeEmptyUpdate() { return std::exchange(saw_empty_update_, false); }

 private:
  using Step = absl::Status (Inspector::*)();

  // Passes over `skipped` bytes, and then calls `step` with the next `size` in `head_`.
  absl::Status Expect(uint64_t skipped, size_t size, Step step);
  // The next rectangle of an update, or the next message.
  absl::Status GoOnAfter(uint64_t skipped);
  uint32_t NumberAt(size_t offset, size_t size) const;

  absl::Status OnVerdict();
  absl::Status OnReasonSize();
  absl::Status OnScreen();
  absl::Status OnMessage();
  absl::Status OnUpdate();
  absl::Status OnRectangle();
  absl::Status OnCompressedSize();
  absl::Status OnCutText();

  const bool gives_reasons_;
  uint64_t skipped_ = 0;
  size_t size_ = 0;
  Step step_ = nullptr;
  std::string head_;
  uint32_t rectangles_left_ = 0;
  bool saw_empty_update_ = false;
  // Of the present rectangle.
  uint64_t pixels_ = 0;
};

}  // namespace steadyhand::executor::vnc
