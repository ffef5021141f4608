#pragma once

#include <cstdint>

// The bounds on a session's input and output files.
namespace steadyhand {

inline constexpr int kMaxSessionFiles = 32;
inline constexpr int64_t kMaxSessionFileBytes = int64_t{32} << 20;
// For all of its inputs, and again for all of its outputs: each set travels in one message.
inline constexpr int64_t kMaxSessionFileTotalBytes = int64_t{64} << 20;

inline constexpr char kFileMediaType[] = "application/octet-stream";

}  // namespace steadyhand
