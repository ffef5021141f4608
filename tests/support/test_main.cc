#include <csignal>
#include <cstdlib>

#include <gmock/gmock.h>

#include "services/lib/base/model_variables.h"
#include "services/lib/process/child.h"

int main(int argc, char** argv) {
  // No test may reach a real model, or the user's own stack or display.
  for (const auto& [name, value] : steadyhand::process::CurrentEnvironment()) {
    if (steadyhand::IsModelVariable(name)) unsetenv(name.c_str());
  }
  for (const char* name : {"STEADYHAND_PLANNER", "STEADYHAND_RECORDER", "STEADYHAND_API_KEY",
                           "STEADYHAND_CA", "DISPLAY", "WAYLAND_DISPLAY"}) {
    unsetenv(name);
  }
  setenv("no_proxy", "*", 1);
  std::signal(SIGPIPE, SIG_IGN);
  ::testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
