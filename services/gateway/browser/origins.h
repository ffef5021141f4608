#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "services/gateway/http/exchange.h"

// Keeps other sites' pages from using the gateway through a visitor's browser.
namespace steadyhand::gateway {

// The two parts of a Host header, in lower case. `port` is empty or digits.
struct Authority {
  explicit Authority(const Exchange& exchange);

  std::string name;
  std::string port;
};

// The names under which the gateway answers. A site that points its own name at the gateway's
// address (DNS rebinding) is of the same origin to a browser, and only that name gives it away.
class Origins {
 public:
  // Addresses and localhost always pass. With no `hosts`, so does every name, unless the gateway
  // is `on_loopback`.
  Origins(std::vector<std::string> hosts, bool on_loopback);

  absl::Status CheckHost(const Exchange& exchange) const;

 private:
  std::vector<std::string> hosts_;
  bool allows_all_;
};

// PERMISSION_DENIED if a browser says that a page of another origin asks. Another port of the same
// host is another origin, although it shares the host's cookies.
absl::Status CheckSameOrigin(const Exchange& exchange);

}  // namespace steadyhand::gateway
