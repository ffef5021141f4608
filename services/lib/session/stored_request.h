#pragma once

#include <absl/strings/string_view.h>

namespace steadyhand {

// That of a blob with a `StoredRequest`.
inline constexpr absl::string_view kStoredRequestMediaType = "application/vnd.steadyhand.request";

// The most that are read to restore one request, since each names the one before.
inline constexpr int kMostStoredRequestsInAChain = 256;

}  // namespace steadyhand
