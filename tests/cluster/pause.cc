// Holds a pod's namespaces open. Kubernetes' own image for that would need a registry.
#include <csignal>

int main() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  int signal = 0;
  return sigwait(&signals, &signal);
}
