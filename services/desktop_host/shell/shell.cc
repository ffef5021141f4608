#include "services/desktop_host/shell/shell.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/host_channel/limits.h"
#include "services/lib/process/socket_pair.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/time.h"

namespace steadyhand::desktop_host {
namespace {

constexpr size_t kMaxCommandBytes = size_t{1} << 20;
// Four times the usual, for fewer task switches under a flood.
constexpr int kFifoBytes = 256 << 10;
constexpr int kLongOutputsKept = 16;
constexpr absl::string_view kRestarted =
    "The shell was restarted: its working directory and variables are reset.";

// A bash word that stands for exactly these bytes, in any locale.
std::string Literal(absl::string_view bytes) {
  std::string word = "$'";
  for (const unsigned char byte : bytes) {
    if (absl::ascii_isprint(byte) && byte != '\'' && byte != '\\') {
      word += static_cast<char>(byte);
    } else {
      absl::StrAppend(&word, "\\x", absl::Hex(byte, absl::kZeroPad2));
    }
  }
  return word + "'";
}

// Bash undoes the redirections after `eval`, whatever the command did to those descriptors. The
// status has its own line, because some errors abandon the rest of theirs.
std::string Script(const std::string& command, const std::filesystem::path& fifo) {
  return absl::StrCat("\\builtin eval -- ", Literal(command), " </dev/null >|",
                      Literal(fifo.native()), " 2>&1\n\\builtin printf '%d\\n' \"$?\" >&0\n");
}

// Takes what is waiting now and no more, so that an endless writer cannot hold the caller.
std::string ReadWaiting(int fd) {
  int waiting = 0;
  if (ioctl(fd, FIONREAD, &waiting) != 0 || waiting <= 0) return "";
  std::string bytes(waiting, '\0');
  bytes.resize(std::max<ssize_t>(read(fd, bytes.data(), bytes.size()), 0));
  return bytes;
}

absl::Status Validate(const v1::Shell& action, absl::Duration timeout) {
  if (action.command().empty() && !action.restart()) {
    return absl::InvalidArgumentError("the command is empty");
  }
  if (action.command().size() > kMaxCommandBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the command is longer than the limit of ", kMaxCommandBytes, " bytes"));
  }
  if (absl::StrContains(action.command(), '\0')) {
    return absl::InvalidArgumentError("the command holds a NUL byte");
  }
  if (timeout <= absl::ZeroDuration() || timeout > host_channel::kMaxShellTimeout) {
    return absl::InvalidArgumentError("the time limit must be above 0 and at most " +
                                      absl::FormatDuration(host_channel::kMaxShellTimeout));
  }
  return absl::OkStatus();
}

v1::ActionResult NotRun(const absl::Status& cause) {
  return MakeResult(v1::OUTCOME_REFUSED, absl::StrCat(cause.message(), ". Nothing was run."));
}

v1::ActionResult Exited(int status, absl::string_view remark = "") {
  v1::ActionResult result = MakeResult(v1::OUTCOME_DONE, remark);
  result.set_exit_status(status);
  return result;
}

}  // namespace

Shell::Shell(Processes& processes, EventLoop& loop, process::Environment environment,
             std::filesystem::path folder)
    : processes_(processes),
      loop_(loop),
      environment_(std::move(environment)),
      folder_(std::move(folder)) {}

v1::ActionResult Shell::Run(const v1::Shell& action) {
  const absl::Duration timeout =
      action.has_timeout() ? FromProto(action.timeout()) : host_channel::kDefaultShellTimeout;
  if (const absl::Status valid = Validate(action, timeout); !valid.ok()) return NotRun(valid);

  const bool restart = action.restart() || (bash_ && bash_->Wait(absl::ZeroDuration()));
  if (restart && bash_) Kill(ChildrenOf(bash_->pid()));
  if (action.command().empty()) return MakeResult(v1::OUTCOME_DONE, kRestarted);

  absl::StatusOr<v1::ActionResult> result = Execute(action.command(), timeout);
  if (!result.ok()) return NotRun(result.status());
  if (restart && result->message().empty()) result->set_message(std::string(kRestarted));
  return *std::move(result);
}

absl::Status Shell::Start() {
  ASSIGN_OR_RETURN(process::SocketPair sockets, process::SocketPair::Open());
  socket_ = std::move(sockets.ours);
  const std::string& home = environment_["HOME"];
  ASSIGN_OR_RETURN(bash_, processes_.Start({
                              .arguments = {"bash", "--noprofile", "--norc", "-s"},
                              .environment = environment_,
                              .directory = access(home.c_str(), X_OK) == 0 ? home : "/",
                              .descriptors = {{STDIN_FILENO, sockets.theirs.get()}},
                          }));
  return absl::OkStatus();
}

absl::StatusOr<v1::ActionResult> Shell::Execute(const std::string& command,
                                                absl::Duration timeout) {
  if (!bash_) RETURN_IF_ERROR(Start());
  // An earlier command may have removed the folder.
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  const std::filesystem::path fifo = folder_ / RandomHex(8);
  if (mkfifo(fifo.c_str(), 0600) != 0) {
    return absl::ErrnoToStatus(errno, "cannot make " + fifo.string());
  }
  const absl::Cleanup remove_fifo = [&] { unlink(fifo.c_str()); };
  UniqueFd reader(open(fifo.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  // Keeps the FIFO from reporting its end while a command that closed it runs on.
  const UniqueFd writer(open(fifo.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  if (!writer.valid()) return absl::ErrnoToStatus(errno, "cannot open " + fifo.string());
  fcntl(reader.get(), F_SETPIPE_SZ, kFifoBytes);

  BoundedOutput output;
  v1::ActionResult result = Follow(Script(command, fifo), reader.get(), timeout, output);
  output.Append(ReadWaiting(reader.get()));
  loop_.Drain(std::move(reader));
  output.Report(folder_ / absl::StrCat("output-", long_outputs_ % kLongOutputsKept), result);
  if (result.omitted_output_bytes() > 0) ++long_outputs_;
  return result;
}

v1::ActionResult Shell::Follow(absl::string_view script, int output_fd, absl::Duration timeout,
                               BoundedOutput& output) {
  const absl::Time deadline = SteadyNow() + timeout;
  const std::set<pid_t> earlier_jobs = ChildrenOf(bash_->pid());
  bool socket_open = true;
  while (true) {
    const auto socket_events = static_cast<int16_t>(script.empty() ? POLLIN : POLLIN | POLLOUT);
    const EventLoop::Wake wake =
        loop_.Await({{.fd = output_fd, .events = POLLIN},
                     {.fd = bash_->exit_fd(), .events = POLLIN},
                     {.fd = socket_open ? socket_.get() : -1, .events = socket_events}},
                    deadline);
    output.Append(ReadWaiting(output_fd));

    std::array<char, 16> line{};
    const ssize_t count = recv(socket_.get(), line.data(), line.size() - 1, MSG_DONTWAIT);
    if (int status = 0; count > 0 && absl::SimpleAtoi(line.data(), &status)) {
      return Exited(status);
    }
    // `exec program` closes it, and goes on.
    socket_open = count != 0;
    if (const std::optional<int> status = bash_->Wait(absl::ZeroDuration())) {
      bash_.reset();
      return Exited(*status, absl::StrCat("The command ended the shell. ", kRestarted));
    }
    if (wake != EventLoop::Wake::kReady) {
      Kill(earlier_jobs);
      const std::string cause = wake == EventLoop::Wake::kTimeout
                                    ? "at its time limit of " + absl::FormatDuration(timeout)
                                    : "on request";
      return MakeResult(v1::OUTCOME_FAILED,
                        absl::StrCat("The command was stopped ", cause, ". ", kRestarted));
    }
    if (script.empty()) continue;
    const ssize_t sent =
        send(socket_.get(), script.data(), script.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    script.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

void Shell::Kill(const std::set<pid_t>& spared) {
  if (!bash_->Wait(absl::ZeroDuration())) KillTree(bash_->pid(), spared);
  bash_.reset();
}

}  // namespace steadyhand::desktop_host
