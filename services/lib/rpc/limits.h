#pragma once

#include <absl/time/time.h>

// Every deadline, keepalive and size of our gRPC traffic. Both ends of a hop read them here.
namespace steadyhand::rpc {

// Holds the pictures of a whole batch.
inline constexpr int kMaxMessageBytes = 128 << 20;
// For the public ports, whose largest request is a session's spec.
inline constexpr int kMaxPublicRequestBytes = 4 << 20;
// Longer messages would overflow the trailers that carry them.
inline constexpr size_t kMaxErrorBytes = 1024;

// The deadline of a call that waits for nothing but a peer or the database.
inline constexpr absl::Duration kCallTimeout = absl::Seconds(10);
// The deadline of a call that is tried again soon, and that others must not wait for.
inline constexpr absl::Duration kBriefTimeout = absl::Seconds(2);
// The pause before a call to a peer that is away is tried again.
inline constexpr absl::Duration kRetryPause = absl::Milliseconds(100);
// How often a waiting handler checks that its caller is still there.
inline constexpr absl::Duration kCallerCheckInterval = absl::Milliseconds(250);

// A frozen or cut-off peer is dropped after the sum of these two.
inline constexpr absl::Duration kKeepaliveInterval = absl::Seconds(5);
inline constexpr absl::Duration kKeepaliveTimeout = absl::Seconds(5);
// Servers tolerate pings this frequent, so a caller's own keepalive is never "too many".
inline constexpr absl::Duration kLeastPingInterval = absl::Milliseconds(500);
inline constexpr absl::Duration kLongestReconnectPause = absl::Seconds(1);
// Old connections take no new calls, which makes clients resolve again and find new replicas.
inline constexpr absl::Duration kConnectionAge = absl::Minutes(2);
// How long a server that stops lets its calls finish.
inline constexpr absl::Duration kShutdownGrace = absl::Milliseconds(500);

}  // namespace steadyhand::rpc
