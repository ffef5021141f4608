#pragma once

#include <cstdint>
#include <string>

#include <absl/status/status.h>

#include "services/gateway/http/response.h"

// The reasons that only the gateway gives.
namespace steadyhand::reasons {

inline constexpr absl::string_view kBodyTooLarge = "BODY_TOO_LARGE";
inline constexpr absl::string_view kCrossSite = "CROSS_SITE";
inline constexpr absl::string_view kGatewayBusy = "GATEWAY_BUSY";
inline constexpr absl::string_view kHostNotAllowed = "HOST_NOT_ALLOWED";
inline constexpr absl::string_view kMethodNotAllowed = "METHOD_NOT_ALLOWED";
inline constexpr absl::string_view kRouteNotFound = "ROUTE_NOT_FOUND";
inline constexpr absl::string_view kTicketInvalid = "TICKET_INVALID";
inline constexpr absl::string_view kUnsupportedMediaType = "UNSUPPORTED_MEDIA_TYPE";

}  // namespace steadyhand::reasons

namespace steadyhand::gateway {

int HttpStatusOf(const absl::Status& error);
// {"error": {"code": ..., "status": ..., "reason": ..., "message": ...}}, on one line.
std::string ErrorJson(const absl::Status& error);
Response ErrorResponse(const absl::Status& error);

absl::Status TooLarge(absl::string_view what, int64_t bytes, int64_t max_bytes);
// Only for a request that has not been passed on.
absl::Status Busy(absl::string_view cause);
absl::Status ClientGone();

}  // namespace steadyhand::gateway
