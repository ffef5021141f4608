#include <csignal>
#include <cstdlib>

#include <gmock/gmock.h>

int main(int argc, char** argv) {
  // No test may reach a real model, or the user's own stack or display.
  for (const char* name : {"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL",
                           "STEADYHAND_PLANNER", "STEADYHAND_RECORDER", "STEADYHAND_API_KEY",
                           "STEADYHAND_CA", "DISPLAY", "WAYLAND_DISPLAY"}) {
    unsetenv(name);
  }
  setenv("no_proxy", "*", 1);
  std::signal(SIGPIPE, SIG_IGN);
  ::testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
