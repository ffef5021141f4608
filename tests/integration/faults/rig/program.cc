#include "tests/integration/faults/rig/program.h"

#include <fcntl.h>

#include <fstream>
#include <future>

#include "services/lib/base/wait.h"
#include "tests/support/checks.h"
#include "tests/support/freeze.h"

namespace steadyhand::testing {

std::vector<pid_t> ProcessTree(pid_t root) {
  std::vector<pid_t> tree = {root};
  for (size_t i = 0; i < tree.size(); ++i) {
    std::error_code ended;
    for (std::filesystem::directory_iterator
             thread("/proc/" + std::to_string(tree[i]) + "/task", ended),
         end;
         thread != end; thread.increment(ended)) {
      std::ifstream children(thread->path() / "children");
      for (pid_t child = 0; children >> child;) tree.push_back(child);
    }
  }
  return tree;
}

void Program::Stop() {
  Wake();
  const std::lock_guard lock(mutex_);
  if (child_) child_->Stop(options_.stop_signal, absl::Seconds(30));
}

pid_t Program::pid() {
  const std::lock_guard lock(mutex_);
  return child_ && !child_->Wait(absl::ZeroDuration()) ? child_->pid() : 0;
}

void Program::Start() {
  if (pid() != 0) return;
  const UniqueFd log(open(options_.log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
  process::Command command = options_.command;
  command.descriptors[STDOUT_FILENO] = command.descriptors[STDERR_FILENO] = log.get();
  std::packaged_task<process::Child()> start([&] { return Must(process::Child::Start(command)); });
  std::future<process::Child> started = start.get_future();
  const std::lock_guard lock(mutex_);
  parent_ = std::jthread([start = std::move(start)](const std::stop_token& stop) mutable {
    start();
    while (Pause(absl::Hours(1), stop)) continue;
  });
  child_ = started.get();
}

void Program::Freeze() {
  {
    const std::lock_guard lock(mutex_);
    if (!child_ || child_->Wait(absl::ZeroDuration())) return;
    testing::Freeze(*child_);
  }
  SignalAll(SIGSTOP);
}

void Program::Kill() {
  // Frozen first, so that it starts no child that the kill would miss.
  Freeze();
  SignalAll(SIGKILL);
  AwaitExit();
}

int Program::AwaitExit() {
  if (!Eventually([&] { return pid() == 0; }, absl::Minutes(1))) {
    throw std::runtime_error(name() + " does not exit");
  }
  const std::lock_guard lock(mutex_);
  return child_.value().Wait(absl::ZeroDuration()).value();
}

void Program::SignalAll(int signal) {
  const std::lock_guard lock(mutex_);
  if (!child_ || child_->Wait(absl::ZeroDuration())) return;
  if (!options_.with_children) return child_->Signal(signal);
  for (const pid_t member : ProcessTree(child_->pid())) kill(member, signal);
}

}  // namespace steadyhand::testing
