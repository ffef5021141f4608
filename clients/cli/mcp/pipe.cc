#include "clients/cli/mcp/pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "services/lib/base/wait.h"

namespace steadyhand::cli::mcp {
namespace {

constexpr int kStopCheckMillis = 100;
constexpr absl::Duration kLongestStall = absl::Minutes(1);

bool MayPass(ssize_t count) { return count < 0 && (errno == EINTR || errno == EAGAIN); }

}  // namespace

Pipe::Pipe(const std::stop_token& stop)
    : output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)),
      on_stop_(stop, [this] { closed_.request_stop(); }) {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  if (!output_.valid()) closed_.request_stop();
}

std::optional<std::string> Pipe::Read() {
  std::string line;
  while (!closed_.stop_requested()) {
    const size_t end = unread_.find('\n');
    line.append(unread_, 0, std::min(end, kLongestLine + 1 - line.size()));
    if (end != std::string::npos) {
      unread_.erase(0, end + 1);
      return line;
    }
    unread_.clear();
    if (ReadMore()) continue;
    // The last line need not end.
    if (!line.empty()) return line;
    closed_.request_stop();
  }
  return std::nullopt;
}

bool Pipe::ReadMore() {
  // Another process may hold the input open after the client has gone.
  std::array<pollfd, 2> ends = {{{STDIN_FILENO, POLLIN}, {output_.get(), 0}}};
  if (poll(ends.data(), ends.size(), kStopCheckMillis) <= 0) return true;
  if (ends[1].revents != 0) return false;
  std::array<char, 65536> buffer;
  const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
  if (count > 0) unread_.assign(buffer.data(), count);
  return count > 0 || MayPass(count);
}

void Pipe::Write(std::string line) {
  line += '\n';
  const std::lock_guard lock(writing_);
  absl::Time deadline = SteadyNow() + kLongestStall;
  for (size_t sent = 0; sent < line.size();) {
    pollfd end = {output_.get(), POLLOUT};
    if (poll(&end, 1, closed_.stop_requested() ? 0 : kStopCheckMillis) <= 0) {
      if (!closed_.stop_requested() && SteadyNow() < deadline) continue;
    } else {
      // No more than a pipe that has room takes without blocking.
      const ssize_t count =
          write(output_.get(), line.data() + sent, std::min<size_t>(line.size() - sent, PIPE_BUF));
      sent += std::max<ssize_t>(count, 0);
      deadline = SteadyNow() + kLongestStall;
      if (count > 0 || MayPass(count)) continue;
    }
    closed_.request_stop();
    return;
  }
}

}  // namespace steadyhand::cli::mcp
