#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "services/gateway/http/clients.h"
#include "services/gateway/http/exchange.h"
#include "services/gateway/http/quota.h"

struct mg_context;

namespace steadyhand::gateway {

class TlsRelay;

// INVALID_ARGUMENT unless it is HOST:PORT.
absl::Status CheckListenAddress(const std::string& address);

// One listening port, with a thread for each connection.
class HttpServer {
 public:
  struct Options {
    // Has passed `CheckListenAddress`. Port 0 picks a free one.
    std::string listen;
    // Holds tls.crt and tls.key, which are read again when they change. Empty: plaintext.
    std::filesystem::path tls_dir;
    // How many requests the handler lets wait at once. Other requests have threads beyond these.
    int long_requests = 0;
    // Called on many threads.
    std::function<void(Exchange&)> handler;
  };

  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(Options options);
  ~HttpServer();

  int port() const;
  // Returns whether a moment came at which no request was open.
  bool AwaitQuiet(absl::Duration timeout) { return requests_.AwaitUnused(timeout); }
  // Before the process ends: hands the kernel all that has been answered.
  void Flush(absl::Duration timeout);

 private:
  explicit HttpServer(Options options);

  int threads() const;
  absl::Status StartPlaintext(const std::string& address);

  const Options options_;
  Quota requests_;
  Quota kept_connections_;
  Quota json_bytes_;
  Clients clients_;
  mg_context* context_ = nullptr;
  std::unique_ptr<TlsRelay> relay_;
};

}  // namespace steadyhand::gateway
