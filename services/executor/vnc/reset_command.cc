#include "services/executor/vnc/reset_command.h"

#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"
#include "services/lib/process/child.h"

namespace steadyhand::executor {
namespace {

constexpr absl::Duration kCommandCheckInterval = absl::Milliseconds(20);
constexpr size_t kQuotedOutputBytes = 2000;

// Adds a pipeful to `tail`, waiting for it up to `timeout`. Returns false at the pipe's end.
bool ReadTail(const UniqueFd& pipe, absl::Duration timeout, std::string& tail) {
  if (!process::AwaitReadable(pipe.get(), timeout)) return true;
  std::array<char, 1 << 16> bytes;
  const ssize_t count = read(pipe.get(), bytes.data(), bytes.size());
  if (count <= 0) return false;
  tail.append(bytes.data(), count);
  if (tail.size() > kQuotedOutputBytes) tail.erase(0, tail.size() - kQuotedOutputBytes);
  return true;
}

}  // namespace

absl::Status RunResetCommand(const std::string& source, const std::string& address,
                             absl::Duration timeout, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(process::Pipe pipe, process::Pipe::Open());
  process::Command command = {.arguments = {"bash", "-c", source},
                              .descriptors = {{STDOUT_FILENO, pipe.write_end.get()},
                                              {STDERR_FILENO, pipe.write_end.get()}}};
  command.environment["STEADYHAND_VNC"] = address;
  ASSIGN_OR_RETURN(process::Child child, process::Child::Start(command));
  pipe.write_end.Reset();

  const absl::Time deadline = SteadyNow() + timeout;
  std::string output;
  std::optional<int> status;
  while (!status && SteadyNow() < deadline) {
    if (stop.stop_requested()) return absl::CancelledError("the reset was stopped");
    const bool has_waited = ReadTail(pipe.read_end, kCommandCheckInterval, output);
    status = child.Wait(has_waited ? absl::ZeroDuration() : kCommandCheckInterval);
  }
  if (status == 0) return absl::OkStatus();
  ReadTail(pipe.read_end, absl::ZeroDuration(), output);
  return absl::AbortedError(
      absl::StrCat("the reset command failed: ",
                   status ? absl::StrCat("it ended with status ", *status)
                          : absl::StrCat("it did not end within ", absl::FormatDuration(timeout)),
                   ". Its output: ", Quote(absl::StripTrailingAsciiWhitespace(output))));
}

}  // namespace steadyhand::executor
