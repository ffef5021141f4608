#include "services/stand_in_model/cloud/event_stream.h"

#include <cstdint>

#include <absl/strings/str_cat.h>

namespace steadyhand::stand_in {
namespace {

std::string BigEndian(size_t value, int bytes) {
  std::string out;
  while (bytes-- > 0) out += static_cast<char>(value >> (8 * bytes));
  return out;
}

std::string WithCrc32(const std::string& bytes) {
  uint32_t crc = UINT32_MAX;
  for (const char byte : bytes) {
    crc ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xedb88320);
  }
  return bytes + BigEndian(~crc, 4);
}

std::string FrameHeader(absl::string_view name, absl::string_view value) {
  constexpr absl::string_view kStringType = "\x07";
  return absl::StrCat(BigEndian(name.size(), 1), name, kStringType, BigEndian(value.size(), 2),
                      value);
}

std::string Frame(absl::string_view kind, absl::string_view type, absl::string_view payload) {
  // Two lengths and two checksums.
  constexpr size_t kOverhead = 16;
  const std::string headers = FrameHeader(absl::StrCat(":", kind, "-type"), type) +
                              FrameHeader(":content-type", "application/json") +
                              FrameHeader(":message-type", kind);
  const std::string prelude = WithCrc32(BigEndian(kOverhead + headers.size() + payload.size(), 4) +
                                        BigEndian(headers.size(), 4));
  return WithCrc32(absl::StrCat(prelude, headers, payload));
}

}  // namespace

std::string EventFrame(absl::string_view type, absl::string_view payload) {
  return Frame("event", type, payload);
}

std::string ExceptionFrame(absl::string_view type, absl::string_view payload) {
  return Frame("exception", type, payload);
}

}  // namespace steadyhand::stand_in
