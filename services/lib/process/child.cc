#include "services/lib/process/child.h"

#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"

namespace steadyhand::process {
namespace {

constexpr size_t kMaxOutputBytes = size_t{64} << 20;

std::vector<char*> Pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::string FindProgram(const Command& command) {
  const std::string& name = command.arguments.front();
  if (absl::StrContains(name, '/')) return name;
  const auto path = command.environment.find("PATH");
  const std::string folders = path == command.environment.end() ? "/usr/bin:/bin" : path->second;
  for (const absl::string_view folder : absl::StrSplit(folders, ':', absl::SkipEmpty())) {
    std::string candidate = absl::StrCat(folder, "/", name);
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return "";
}

// Runs between fork and exec, so it allocates nothing. Returns only on failure, with errno set.
// The values of `descriptors` are all above its keys.
void Become(const Command& command, const std::map<int, int>& descriptors, pid_t parent,
            const char* program, char** arguments, char** environment) {
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (setsid() < 0 || close_range(3, ~0U, CLOSE_RANGE_CLOEXEC) != 0) return;
  for (const auto& [number, source] : descriptors) {
    if (dup2(source, number) < 0) return;
  }
  if (!command.directory.empty() && chdir(command.directory.c_str()) != 0) return;
  if (command.user && (setgroups(0, nullptr) != 0 || setgid(command.user->gid) != 0 ||
                       setuid(command.user->uid) != 0)) {
    return;
  }
  // Last, because a change of user clears it.
  if (prctl(PR_SET_PDEATHSIG, command.parent_death_signal) != 0 || getppid() != parent) return;
  execve(program, arguments, environment);
}

}  // namespace

Environment CurrentEnvironment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    environment.insert(
        std::pair<std::string, std::string>(absl::StrSplit(*entry, absl::MaxSplits('=', 1))));
  }
  return environment;
}

absl::StatusOr<Child> Child::Start(const Command& command) {
  if (command.arguments.empty()) return absl::InvalidArgumentError("the command is empty");
  const std::string failure = "cannot start " + Quote(Abbreviate(command.arguments.front(), 200));
  for (const std::string& argument : command.arguments) {
    if (absl::StrContains(argument, '\0')) {
      return absl::InvalidArgumentError(failure + ": an argument holds a NUL byte");
    }
  }
  const std::string program = FindProgram(command);
  if (program.empty()) return absl::NotFoundError(failure + ": it is not on the PATH");

  std::vector<std::string> variables;
  variables.reserve(command.environment.size());
  for (const auto& [name, value] : command.environment) {
    variables.push_back(absl::StrCat(name, "=", value));
  }
  std::vector<char*> environment = Pointers(variables);
  std::vector<char*> arguments = Pointers(command.arguments);

  const UniqueFd null(open("/dev/null", O_RDWR | O_CLOEXEC));
  ASSIGN_OR_RETURN(Pipe report, Pipe::Open());
  std::map<int, int> descriptors = command.descriptors;
  for (int number = 0; number < 3; ++number) descriptors.try_emplace(number, null.get());
  // Sources move above every target, so that no dup2 overwrites one that is still needed.
  const int above_targets = descriptors.rbegin()->first + 1;
  std::vector<UniqueFd> copies;
  for (auto& [number, source] : descriptors) {
    source = copies.emplace_back(fcntl(source, F_DUPFD_CLOEXEC, above_targets)).get();
  }
  report.write_end.Reset(fcntl(report.write_end.get(), F_DUPFD_CLOEXEC, above_targets));

  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid < 0) return absl::ErrnoToStatus(errno, failure);
  if (pid == 0) {
    Become(command, descriptors, parent, program.c_str(), arguments.data(), environment.data());
    const int error = errno;
    std::ignore = write(report.write_end.get(), &error, sizeof error);
    _exit(127);
  }
  Child child(pid, UniqueFd(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))));
  if (!child.pid_fd_.valid()) {
    const int error = errno;
    kill(pid, SIGKILL);
    waitpid(pid, nullptr, 0);
    return absl::ErrnoToStatus(error, failure);
  }
  report.write_end.Reset();
  int error = 0;
  if (TEMP_FAILURE_RETRY(read(report.read_end.get(), &error, sizeof error)) > 0) {
    return absl::ErrnoToStatus(error, failure);
  }
  return child;
}

Child& Child::operator=(Child&& other) noexcept {
  std::swap(pid_, other.pid_);
  std::swap(pid_fd_, other.pid_fd_);
  std::swap(status_, other.status_);
  return *this;
}

Child::~Child() {
  if (!pid_fd_.valid() || status_) return;
  kill(-pid_, SIGKILL);
  Wait(absl::InfiniteDuration());
}

void Child::Signal(int signal) const {
  syscall(SYS_pidfd_send_signal, pid_fd_.get(), signal, nullptr, 0);
}

std::optional<int> Child::Wait(absl::Duration timeout) {
  if (!status_ && AwaitReadable(pid_fd_.get(), timeout)) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return status_;
}

int Child::Stop(int signal, absl::Duration grace) {
  Signal(signal);
  if (const std::optional<int> status = Wait(grace)) return *status;
  kill(-pid_, SIGKILL);
  return Wait(absl::InfiniteDuration()).value_or(128 + SIGKILL);
}

absl::StatusOr<Pipe> Pipe::Open() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot open a pipe");
  return Pipe{UniqueFd(ends[0]), UniqueFd(ends[1])};
}

bool AwaitReadable(int fd, absl::Duration timeout) {
  const absl::Time deadline = SteadyNow() + timeout;
  pollfd request{.fd = fd, .events = POLLIN};
  do {
    const timespec left =
        absl::ToTimespec(std::clamp(deadline - SteadyNow(), absl::ZeroDuration(), absl::Hours(1)));
    if (ppoll(&request, 1, &left, nullptr) > 0) return true;
  } while (SteadyNow() < deadline);
  return false;
}

absl::StatusOr<Finished> Run(Command command, absl::Duration timeout) {
  const absl::Time deadline = SteadyNow() + timeout;
  ASSIGN_OR_RETURN(Pipe pipe, Pipe::Open());
  command.descriptors[STDOUT_FILENO] = pipe.write_end.get();
  command.descriptors.try_emplace(STDERR_FILENO, pipe.write_end.get());
  ASSIGN_OR_RETURN(Child child, Child::Start(command));
  pipe.write_end.Reset();
  std::string output;
  std::array<char, 65536> buffer;
  while (SteadyNow() < deadline && AwaitReadable(pipe.read_end.get(), deadline - SteadyNow())) {
    const ssize_t count = read(pipe.read_end.get(), buffer.data(), buffer.size());
    if (count <= 0) break;
    output.append(buffer.data(), std::min<size_t>(count, kMaxOutputBytes - output.size()));
  }
  if (const std::optional<int> status = child.Wait(deadline - SteadyNow())) {
    return Finished{*status, std::move(output)};
  }
  return absl::DeadlineExceededError(absl::StrCat(command.arguments.front(), " took more than ",
                                                  absl::FormatDuration(timeout), ": ",
                                                  Abbreviate(output, 2000)));
}

}  // namespace steadyhand::process
