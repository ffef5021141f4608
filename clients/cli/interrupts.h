#pragma once

#include <stop_token>
#include <thread>

namespace steadyhand::cli {

// Turns SIGINT, SIGTERM and SIGHUP into stop requests, and ignores SIGPIPE, for the rest of the
// program's life. Make it before any thread starts.
class Interrupts {
 public:
  Interrupts();

  // Asks to wind things up.
  std::stop_token first() const { return first_.get_token(); }
  // Asks not to wait for that.
  std::stop_token second() const { return second_.get_token(); }

 private:
  std::stop_source first_;
  std::stop_source second_;
  std::jthread listener_;
};

}  // namespace steadyhand::cli
