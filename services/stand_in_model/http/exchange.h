#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <absl/time/time.h>

namespace steadyhand::stand_in {

// By name, in lower case.
using Headers = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method;
  std::string path;
  Headers headers;
  // Empty if it was over the server's limit.
  std::string body;
  int64_t body_bytes = 0;
};

// What the log says of a request, beyond what the server itself knows.
struct Notes {
  std::string error;
  std::string fault;
  int64_t turn = 0;
  int64_t images = 0;
  // JSON.
  std::string usage = "null";
  std::string elided_body;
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
