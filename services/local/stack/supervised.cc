#include "services/local/stack/supervised.h"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::local {
namespace {

constexpr absl::Duration kStartTimeout = absl::Minutes(2);
constexpr absl::Duration kProbeInterval = absl::Milliseconds(20);
constexpr absl::Duration kStopGrace = absl::Seconds(10);
constexpr absl::Duration kFirstBackoff = absl::Milliseconds(50);
constexpr absl::Duration kLongestBackoff = absl::Seconds(5);
// A program that lived this long is not in a crash loop.
constexpr absl::Duration kSteadyRun = absl::Seconds(2);

absl::Status DescribeExit(int status) {
  constexpr int kBadUsage = 2;
  constexpr int kSignalBase = 128;
  if (status > kSignalBase) {
    return absl::UnavailableError(absl::StrCat("it was killed by signal ", status - kSignalBase));
  }
  return {status == kBadUsage ? absl::StatusCode::kInvalidArgument : absl::StatusCode::kUnavailable,
          absl::StrCat("it exited with status ", status)};
}

}  // namespace

absl::StatusOr<std::unique_ptr<Supervised>> Supervised::Start(Options options) {
  ASSIGN_OR_RETURN(LogFile log, LogFile::Open(options.log_file));
  ASSIGN_OR_RETURN(process::Pipe output, process::Pipe::Open());
  ASSIGN_OR_RETURN(process::Pipe wake, process::Pipe::Open());
  fcntl(output.read_end.get(), F_SETFL, O_NONBLOCK);
  options.command.descriptors[STDOUT_FILENO] = output.write_end.get();
  options.command.descriptors[STDERR_FILENO] = output.write_end.get();
  return std::unique_ptr<Supervised>(
      new Supervised(std::move(options), std::move(log), std::move(output), std::move(wake)));
}

Supervised::Supervised(Options options, LogFile log, process::Pipe output, process::Pipe wake)
    : options_(std::move(options)),
      output_(std::move(output)),
      wake_(std::move(wake)),
      log_(std::move(log)),
      thread_([this](const std::stop_token& stop) { KeepRunning(stop); }) {}

absl::Status Supervised::AwaitReady(const std::stop_token& stop) {
  const absl::Time deadline = SteadyNow() + kStartTimeout;
  do {
    const bool ready = options_.is_ready();
    const std::lock_guard lock(mutex_);
    if (!start_failure_.ok()) return WithLog(start_failure_);
    has_been_ready_ = ready;
    if (ready) return absl::OkStatus();
    if (SteadyNow() > deadline) {
      return WithLog(absl::DeadlineExceededError("it was not ready after " +
                                                 absl::FormatDuration(kStartTimeout)));
    }
  } while (Pause(kProbeInterval, stop));
  return absl::CancelledError("interrupted while the stack was starting");
}

absl::Status Supervised::WithLog(const absl::Status& status) {
  std::string message = absl::StrCat(options_.name, " did not start: ", status.message());
  if (const std::string tail = log_.Tail(); !tail.empty()) {
    absl::StrAppend(&message, ". The end of ", options_.log_file.string(), ":\n", tail);
  }
  return {status.code(), message};
}

void Supervised::KeepRunning(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [&] { WriteAll(wake_.write_end.get(), "!").IgnoreError(); });
  absl::Duration backoff = kFirstBackoff;
  do {
    const absl::Time start = SteadyNow();
    const absl::Status ending = RunOnce();
    if (stop.stop_requested()) return;
    if (const std::lock_guard lock(mutex_); !has_been_ready_) {
      start_failure_ = ending;
      return;
    }
    backoff =
        SteadyNow() - start > kSteadyRun ? kFirstBackoff : std::min(backoff * 2, kLongestBackoff);
    if (options_.on_death) {
      options_.on_death(absl::StrCat("Restarting ", options_.name, " in ",
                                     absl::FormatDuration(backoff), ": ", ending.message(),
                                     ". Its log is ", options_.log_file.string()));
    }
  } while (Pause(backoff, stop));
}

absl::Status Supervised::RunOnce() {
  absl::StatusOr<process::Child> started = process::Child::Start(options_.command);
  if (!started.ok()) return absl::UnavailableError(started.status().message());
  process::Child& child = *started;
  RETURN_IF_ERROR(WriteFile(options_.pid_file, absl::StrCat(child.pid(), "\n")));
  const absl::Cleanup remove_pid_file = [&] { unlink(options_.pid_file.c_str()); };
  Watch(child, wake_.read_end.get(), absl::InfiniteDuration());
  child.Signal(options_.stop_signal);
  // A frozen program could not act on that.
  child.Signal(SIGCONT);
  Watch(child, -1, kStopGrace);
  const int status = child.Stop(SIGKILL, absl::ZeroDuration());
  CopyOutput();
  return DescribeExit(status);
}

void Supervised::Watch(const process::Child& child, int wake_fd, absl::Duration timeout) {
  const absl::Time deadline = SteadyNow() + timeout;
  std::array<pollfd, 3> watched = {{{.fd = child.exit_fd(), .events = POLLIN},
                                    {.fd = wake_fd, .events = POLLIN},
                                    {.fd = output_.read_end.get(), .events = POLLIN}}};
  while (watched[0].revents == 0 && watched[1].revents == 0 && SteadyNow() < deadline) {
    const timespec left =
        absl::ToTimespec(std::clamp(deadline - SteadyNow(), absl::ZeroDuration(), absl::Hours(1)));
    ppoll(watched.data(), watched.size(), &left, nullptr);
    CopyOutput();
  }
}

void Supervised::CopyOutput() {
  // As much as a pipe holds.
  std::array<char, 65536> buffer;
  const ssize_t count = read(output_.read_end.get(), buffer.data(), buffer.size());
  const std::lock_guard lock(mutex_);
  if (count > 0) log_.Append({buffer.data(), static_cast<size_t>(count)});
}

}  // namespace steadyhand::local
