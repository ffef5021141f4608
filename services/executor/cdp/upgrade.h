#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>
#include <curl/curl.h>

namespace steadyhand::cdp {

struct CloseCurl {
  void operator()(CURL* curl) const { curl_easy_cleanup(curl); }
};
using Curl = std::unique_ptr<CURL, CloseCurl>;

// A connection to the endpoint's WebSocket, on which `curl_easy_send` and `curl_easy_recv` now
// carry frames. Debian 12's curl connects and does TLS, but knows no WebSockets itself.
absl::StatusOr<Curl> Upgrade(const std::string& endpoint, const std::stop_token& stop);

// For polling.
int SocketOf(const Curl& curl);

}  // namespace steadyhand::cdp
