#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "services/lib/process/child.h"

namespace steadyhand::testing {

// The state of a program's network.
enum class Link : uint8_t {
  kUp,
  // Traffic is held back, and arrives late.
  kSilent,
  // Connections and calls fail at once.
  kRefusing,
};

// A process and all that descend from it.
std::vector<pid_t> ProcessTree(pid_t root);

// One program of a cluster, to be harmed and started again. Thread-safe.
class Program {
 public:
  struct Options {
    std::string name;
    // Where the test reaches it, around the proxies.
    std::string address;
    process::Command command;
    std::filesystem::path log;
    int stop_signal = SIGINT;
    // Whether its children die and freeze with it.
    bool with_children = false;
  };

  explicit Program(Options options) : options_(std::move(options)) {}
  ~Program() { Stop(); }

  const std::string& name() const { return options_.name; }
  const std::string& address() const { return options_.address; }
  // 0 unless it runs.
  pid_t pid();

  // Does nothing if it runs.
  void Start();
  // Ends it with its stop signal.
  void Stop();
  void Kill();
  // Returns once it has stopped, or at once if it is not running.
  void Freeze();
  void Wake() { SignalAll(SIGCONT); }
  void Terminate() { SignalAll(SIGTERM); }
  // Returns its exit status.
  int AwaitExit();

  Link link() const { return link_; }
  void set_link(Link link) { link_ = link; }

 private:
  void SignalAll(int signal);

  const Options options_;
  std::atomic<Link> link_ = Link::kUp;
  std::mutex mutex_;
  // A child dies with the thread that started it, so that is a thread of its own.
  std::jthread parent_;
  std::optional<process::Child> child_;
};

}  // namespace steadyhand::testing
