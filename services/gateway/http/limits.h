#pragma once

#include <cstdint>

#include <absl/time/time.h>

// The gateway's bounds, apart from those that its flags set.
namespace steadyhand::gateway {

// Browsers send the cookies of every program on 127.0.0.1 to all of them.
inline constexpr int kMaxHeadBytes = 32 << 10;
// CivetWeb reads one more, and then drops the rest in silence.
inline constexpr int kMaxHeaders = 63;
// The largest request that the services take, with its bytes in base64.
inline constexpr int64_t kMaxJsonBytes = 6 << 20;
// For all JSON bodies together.
inline constexpr int64_t kMaxHeldJsonBytes = 128 << 20;
// A connection has a thread while it is open. So only this many stay open between requests,
inline constexpr int kKeptConnections = 96;
// and this many threads are left for health, the console's files and refusals.
inline constexpr int kSpareThreads = 32;

// For a request's head, for each piece of its body, and for a client that has stopped reading.
inline constexpr absl::Duration kStallTimeout = absl::Seconds(30);
// The same, once the spare threads are in use.
inline constexpr absl::Duration kPatienceInACrowd = absl::Seconds(1);
inline constexpr absl::Duration kBodyTimeout = absl::Minutes(5);
// Above the minute after which most proxies drop an idle connection themselves.
inline constexpr absl::Duration kIdleTimeout = absl::Seconds(65);
inline constexpr absl::Duration kHeartbeatInterval = absl::Seconds(5);

}  // namespace steadyhand::gateway
