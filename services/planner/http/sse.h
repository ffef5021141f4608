#pragma once

#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

namespace steadyhand::http {

// For one event or frame of a stream.
inline constexpr size_t kMaxEventBytes = size_t{8} << 20;
absl::Status EventTooLarge();

// Splits a text/event-stream into events, however its bytes were cut. It holds one event at a
// time, and fails at one that is too large. The caller bounds the stream.
class SseParser {
 public:
  // Calls `on_data` with the data of each event that `bytes` completes, until it fails.
  absl::Status Feed(absl::string_view bytes,
                    absl::FunctionRef<absl::Status(absl::string_view)> on_data);

 private:
  std::string line_;
  std::string data_;
  bool after_carriage_return_ = false;
};

}  // namespace steadyhand::http
