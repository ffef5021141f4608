#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/status.h>

namespace steadyhand::gateway {

// main.cc says what each means.
struct Options {
  std::string version;
  std::string listen = "127.0.0.1:7480";
  std::string planner;
  std::string recorder;
  std::filesystem::path tls_dir;
  std::filesystem::path public_tls_dir;
  bool allow_insecure = false;
  std::vector<std::string> allowed_hosts;
  int max_streams = 256;
  int max_calls = 128;
  int ticket_seconds = 300;
  // Empty: the console that is built in.
  std::filesystem::path console_dir;
};

// Serves until SIGTERM or SIGINT, lets open calls finish, and ends the process. Returns only if it
// cannot start.
absl::Status Serve(const Options& options);

}  // namespace steadyhand::gateway
