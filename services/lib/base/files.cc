#include "services/lib/base/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/base/unique_fd.h"

namespace steadyhand {

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes) {
  const std::string failure = "cannot read " + path.string();
  // Standard input cannot be opened anew if it is a socket, as under Node.js, or another user's
  // pipe.
  const UniqueFd file(path == "/dev/stdin" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                           : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) return absl::ErrnoToStatus(errno, failure);
  std::string bytes;
  std::array<char, 65536> buffer;
  while (bytes.size() <= max_bytes) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), buffer.data(), buffer.size()));
    if (count < 0) return absl::ErrnoToStatus(errno, failure);
    if (count == 0) return bytes;
    bytes.append(buffer.data(), count);
  }
  return absl::InvalidArgumentError(
      absl::StrCat(failure, ": it is larger than the limit of ", max_bytes, " bytes"));
}

absl::Status WriteFile(const std::filesystem::path& path, absl::string_view bytes, mode_t mode) {
  const std::string failure = "cannot write " + path.string();
  const std::filesystem::path draft = path.parent_path() / (".draft-" + RandomHex(8));
  const UniqueFd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file.valid()) return absl::ErrnoToStatus(errno, failure);
  const absl::Cleanup remove_draft = [&] { unlink(draft.c_str()); };
  RETURN_IF_ERROR(Annotate(WriteAll(file.get(), bytes), failure));
  if (rename(draft.c_str(), path.c_str()) != 0) return absl::ErrnoToStatus(errno, failure);
  return absl::OkStatus();
}

absl::Status WriteAll(int fd, absl::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
    if (count < 0) return absl::ErrnoToStatus(errno, "write");
    bytes.remove_prefix(count);
  }
  return absl::OkStatus();
}

std::filesystem::path SiblingProgram(absl::string_view name) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / std::string(name);
}

}  // namespace steadyhand
