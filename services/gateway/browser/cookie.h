#pragma once

#include <optional>
#include <string>

#include "services/gateway/http/exchange.h"

// Where a request carries its API key. The cookie holds the key itself, so that any gateway can
// pass it on, and it stops working when the key does.
namespace steadyhand::gateway {

std::optional<std::string> BearerKey(const Exchange& exchange);
// Empty if there is none.
std::string CookieKey(const Exchange& exchange);

HeaderLine NewCookie(const Exchange& exchange, const std::string& key);
HeaderLine ExpiredCookie(const Exchange& exchange);

}  // namespace steadyhand::gateway
