#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "services/lib/base/unique_fd.h"

namespace steadyhand::cli::mcp {

// Lines to and from the client, on standard input and output. It takes standard output for itself:
// whatever else the program prints there goes to standard error.
class Pipe {
 public:
  static constexpr size_t kLongestLine = size_t{1} << 20;

  explicit Pipe(const std::stop_token& stop);

  // Nothing once the client has gone or a stop is requested. Of a longer line than the limit, only
  // one more byte is kept. For one thread.
  std::optional<std::string> Read();
  // Thread-safe. A client that reads nothing for a minute counts as gone.
  void Write(std::string line);

 private:
  bool ReadMore();

  UniqueFd output_;
  std::stop_source closed_;
  std::stop_callback<std::function<void()>> on_stop_;
  std::string unread_;
  std::mutex writing_;
};

}  // namespace steadyhand::cli::mcp
