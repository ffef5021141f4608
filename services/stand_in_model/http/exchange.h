#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include <absl/strings/match.h>
#include <absl/strings/strip.h>
#include <absl/time/time.h>

namespace steadyhand::stand_in {

// By name, in lower case.
using Headers = std::map<std::string, std::string>;

// Empty if there is none.
inline absl::string_view HeaderOf(const Headers& headers, const std::string& name) {
  const auto found = headers.find(name);
  return found == headers.end() ? absl::string_view() : found->second;
}

struct HttpRequest {
  std::string method;
  // Still percent-encoded, as is `query`.
  std::string path;
  Headers headers;
  // Empty if it was over the server's limit.
  std::string body;
  int64_t body_bytes = 0;
  std::string query;

  absl::string_view Header(const std::string& name) const { return HeaderOf(headers, name); }
  // Empty if there is none.
  absl::string_view BearerToken() const {
    absl::string_view value = Header("authorization");
    return absl::ConsumePrefix(&value, "Bearer ") ? value : absl::string_view();
  }
  bool HasForm() const {
    return absl::StartsWithIgnoreCase(Header("content-type"), "application/x-www-form-urlencoded");
  }
};

// What the log says of a request, beyond what the server itself knows.
struct Notes {
  std::string api;
  std::string model;
  bool for_model = false;
  bool summary = false;
  std::string error;
  std::string fault;
  int64_t conversation = 0;
  int64_t turn = 0;
  int64_t images = 0;
  // JSON.
  std::string usage = "null";
  std::optional<std::string> elided_body;
};

struct HttpResponse {
  // 0: close the connection without an answer.
  int status = 200;
  Headers headers = {{"content-type", "application/json"}};
  std::string body;

  // Silence before the status line.
  absl::Duration delay;
  // Whether the body goes in small chunks, which `seed` chooses.
  bool streamed = false;
  uint64_t seed = 0;
  // After this many bytes of the body come `stall` of silence and then, if `cut`, nothing more.
  size_t break_at = std::string::npos;
  absl::Duration stall;
  bool cut = false;

  Notes notes;
};

}  // namespace steadyhand::stand_in
