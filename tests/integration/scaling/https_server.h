#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <thread>

namespace steadyhand::testing {

// Answers one request at a time over TLS, on a free loopback port. (Debian 12's CivetWeb has no TLS
// that works with OpenSSL 3.)
class HttpsServer {
 public:
  struct Request {
    std::string method;
    std::string path;
    // Decoded.
    std::map<std::string, std::string> query;
    std::map<std::string, std::string> headers;
    std::string body;
  };
  struct Response {
    int status;
    std::string body;
  };

  // Leaves its new, self-signed certificate in `folder` as ca.crt.
  HttpsServer(const std::filesystem::path& folder, std::function<Response(Request)> handle);

  int port() const { return port_; }

 private:
  const int port_;
  std::jthread thread_;
};

}  // namespace steadyhand::testing
