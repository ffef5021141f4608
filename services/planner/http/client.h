#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>
#include <absl/time/time.h>

namespace steadyhand::http {

// Has a request signed with AWS's Signature Version 4.
struct AwsSigning {
  std::string region;
  std::string service;
  std::string key_id;
  std::string secret;
};

struct Request {
  std::string method = "POST";
  std::string url;
  // Each is "name: value".
  std::vector<std::string> headers;
  // Sent one after another, so that a large body is never copied.
  std::vector<absl::string_view> body;
  absl::Duration timeout = absl::Minutes(10);
  // The longest time in which no byte moves either way.
  absl::Duration idle_timeout = absl::Minutes(10);
  // The only authorities to trust. Empty: the system's.
  std::string ca_file;
  // Whether the environment's proxy variables apply.
  bool use_proxy = true;
  // A proxy to use whatever they say.
  std::string proxy;
  std::optional<AwsSigning> aws;
};

struct ResponseHead {
  // 0 until it has arrived.
  int status = 0;
  // By lower-case name.
  std::map<std::string, std::string> headers;

  // Empty if absent.
  std::string Header(const std::string& name) const;
};

// Writes all but letters, digits, "-._~" and the characters of `spared` as %XX.
std::string PercentEncode(absl::string_view text, absl::string_view spared = "");

// Sends requests over connections that it keeps open. Follows no redirect. Thread-safe.
class Client {
 public:
  Client();
  ~Client();

  // Fills in `head`, and then passes the body to `on_body` as it arrives, whatever the status.
  // An error from `on_body` ends the call and is returned. Otherwise the errors are CANCELLED
  // after a stop request, FAILED_PRECONDITION for a bad URL or certificate, and UNAVAILABLE.
  absl::Status Send(const Request& request, ResponseHead& head,
                    absl::FunctionRef<absl::Status(absl::string_view)> on_body,
                    const std::stop_token& stop);

 private:
  struct Connection;
  std::unique_ptr<Connection> Borrow();

  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace steadyhand::http
