#include "tests/support/freeze.h"

#include <sys/wait.h>

#include <csignal>

#include "tests/support/checks.h"

namespace steadyhand::testing {

void Freeze(const process::Child& child) {
  child.Signal(SIGSTOP);
  const bool has_stopped = Eventually([&] {
    siginfo_t stopped = {};
    waitid(P_PID, child.pid(), &stopped, WSTOPPED | WEXITED | WNOHANG | WNOWAIT);
    return stopped.si_pid != 0;
  });
  if (!has_stopped) throw std::runtime_error("the program did not stop");
}

}  // namespace steadyhand::testing
