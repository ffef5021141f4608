#include "clients/cli/up.h"

#include <iostream>

#include "clients/cli/interrupts.h"
#include "clients/cli/local_stacks.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/wait.h"

namespace steadyhand::cli {

absl::Status Up(const local::Stack::Options& options) {
  const Interrupts interrupts;
  const auto stack = StartStack(options, interrupts.first());
  if (interrupts.first().stop_requested()) return absl::OkStatus();
  if (!stack.ok()) return stack.status();
  const local::Folder& folder = (*stack)->folder();
  std::cout << "Steadyhand is ready. Ctrl-C stops it.\n"
            << FormatTable({{"Console:", LinkTo(**stack, "")},
                            {"Gateway:", (*stack)->endpoints().gateway},
                            {"Planner:", (*stack)->endpoints().planner},
                            {"Recorder:", (*stack)->endpoints().recorder},
                            {"Variables:", Printable(folder.env_file().string())},
                            {"Logs:", Printable(folder.LogOf("*").string())}})
            << "In another terminal: " << InvokedAs() << " run --dir "
            << ShellWord(folder.path().string()) << " \"Open a terminal and show the date\"\n"
            << std::flush;
  Pause(absl::InfiniteDuration(), interrupts.first());
  Note("Stopping.");
  return absl::OkStatus();
}

}  // namespace steadyhand::cli
