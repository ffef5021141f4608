#pragma once

#include <cstdint>
#include <string>

#include <absl/strings/string_view.h>

// Integers of up to eight bytes, with the highest byte first.
namespace steadyhand {

inline uint64_t FromBigEndian(absl::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<uint8_t>(byte);
  return number;
}

// The lowest `size` bytes, which for a negative number are its two's complement.
inline std::string ToBigEndian(uint64_t number, int size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(number >> 8 * size);
  return bytes;
}

}  // namespace steadyhand
