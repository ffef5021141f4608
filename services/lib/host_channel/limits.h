#pragma once

#include <cstddef>

#include <absl/time/time.h>

// What an executor and its desktop host both rely on.
namespace steadyhand::host_channel {

inline constexpr size_t kMaxFileBytes = size_t{32} << 20;
inline constexpr size_t kMaxRequestBytes = kMaxFileBytes + (size_t{1} << 20);
// The reply to a GetFile has the file as its output, on top of this.
inline constexpr size_t kMaxReplyBytes = size_t{128} << 10;
inline constexpr size_t kMaxOutputBytes = size_t{32} << 10;
inline constexpr size_t kCookieBytes = 16;
inline constexpr int kMinScreenSide = 200;
inline constexpr int kMaxScreenSide = 8192;

inline constexpr absl::Duration kDefaultShellTimeout = absl::Seconds(120);
inline constexpr absl::Duration kMaxShellTimeout = absl::Hours(1);
inline constexpr absl::Duration kResetCommandTimeout = absl::Seconds(120);

}  // namespace steadyhand::host_channel
