#pragma once

#include <string>
#include <utility>
#include <vector>

#include <absl/strings/string_view.h>

namespace steadyhand::gateway {

// No value may come from a caller unchecked.
using HeaderLine = std::pair<std::string, std::string>;

struct Response {
  int status = 200;
  std::string content_type = "application/json";
  std::string cache_control = "no-store";
  std::vector<HeaderLine> headers;
  std::string body;
  // Whether the connection may serve another request afterwards.
  bool keep_alive = true;
};

// The status line and the headers, with those that protect every answer in a browser.
std::string HeadOf(const Response& response);

}  // namespace steadyhand::gateway
