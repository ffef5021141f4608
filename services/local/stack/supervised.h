#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include <absl/base/thread_annotations.h>
#include <absl/status/statusor.h>

#include "services/lib/process/child.h"
#include "services/local/stack/log_file.h"

namespace steadyhand::local {

// One program that is kept running, with its pid file and its log.
class Supervised {
 public:
  struct Options {
    std::string name;
    process::Command command;
    // Asks it to exit. It is killed if it takes too long.
    int stop_signal = SIGTERM;
    // Asks once, and briefly, whether it serves.
    std::function<bool()> is_ready;
    std::filesystem::path pid_file;
    std::filesystem::path log_file;
    // Optional. Called on another thread.
    std::function<void(const std::string& message)> on_death;
  };

  static absl::StatusOr<std::unique_ptr<Supervised>> Start(Options options);

  // Fails, with the end of the log, if the program exits before it is ready. Only a program that
  // has been ready is ever started again.
  absl::Status AwaitReady(const std::stop_token& stop);

  // Begins what the destructor does and waits for, so that several can stop at a time.
  void RequestStop() { thread_.request_stop(); }

 private:
  Supervised(Options options, LogFile log, process::Pipe output, process::Pipe wake);

  void KeepRunning(const std::stop_token& stop);
  // Returns how the program ended.
  absl::Status RunOnce();
  // Copies output to the log until the child ends, `wake_fd` is readable or `timeout` passes.
  void Watch(const process::Child& child, int wake_fd, absl::Duration timeout);
  void CopyOutput();
  absl::Status WithLog(const absl::Status& status);

  const Options options_;
  const process::Pipe output_;
  // Readable once a stop is requested.
  const process::Pipe wake_;
  std::mutex mutex_;
  LogFile log_ ABSL_GUARDED_BY(mutex_);
  bool has_been_ready_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status start_failure_ ABSL_GUARDED_BY(mutex_);
  // Starts the program, whose life is tied to it.
  std::jthread thread_;
};

}  // namespace steadyhand::local
