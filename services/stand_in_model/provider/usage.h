#pragma once

#include <cstdint>

#include <absl/strings/string_view.h>

namespace steadyhand::stand_in {

// A prompt's tokens, by how they are billed.
struct InputUsage {
  int64_t uncached = 0;
  int64_t read = 0;
  int64_t written_5m = 0;
  int64_t written_1h = 0;

  int64_t total() const { return uncached + read + written_5m + written_1h; }
};

// An estimate: one token for every four bytes.
inline int64_t TextTokens(absl::string_view text) {
  return static_cast<int64_t>((text.size() + 3) / 4);
}

}  // namespace steadyhand::stand_in
