#include "services/desktop_host/files/storage.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <cerrno>

#include <absl/strings/str_cat.h>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/unique_fd.h"
#include "services/lib/host_channel/limits.h"

namespace steadyhand::desktop_host {
namespace {

namespace fs = std::filesystem;

using host_channel::kMaxFileBytes;

constexpr int kMaxLinks = 40;

absl::Status TooLarge(size_t size) {
  return absl::InvalidArgumentError(
      absl::StrCat("it is too large, at ", size, " bytes (the limit is ", kMaxFileBytes, ")"));
}

absl::Status RequireRegular(const struct stat& info) {
  if (S_ISREG(info.st_mode)) return absl::OkStatus();
  absl::string_view kind = "a device";
  if (S_ISDIR(info.st_mode)) kind = "a folder";
  if (S_ISFIFO(info.st_mode)) kind = "a FIFO";
  if (S_ISSOCK(info.st_mode)) kind = "a socket";
  return absl::InvalidArgumentError(absl::StrCat("it is ", kind, ", not a regular file"));
}

// Unlike fs::canonical, also follows a link to a file that does not exist yet.
fs::path FollowLinks(fs::path path) {
  for (int i = 0; i < kMaxLinks; ++i) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

absl::Status WriteAt(int fd, size_t offset, absl::string_view bytes) {
  if (lseek(fd, static_cast<off_t>(offset), SEEK_SET) < 0)
    return absl::ErrnoToStatus(errno, "seek");
  return WriteAll(fd, bytes);
}

absl::Status Overwrite(const fs::path& path, absl::string_view content) {
  ASSIGN_OR_RETURN(const std::string old, LoadFile(path));
  const UniqueFd file(open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file.valid()) return absl::ErrnoToStatus(errno, "cannot open it");
  const auto cut_to = [&](size_t size) {
    return ftruncate(file.get(), static_cast<off_t>(size)) == 0
               ? absl::OkStatus()
               : absl::ErrnoToStatus(errno, "truncate");
  };
  // Growth goes first, so that a full disk shows before an old byte is touched.
  const size_t common = std::min(old.size(), content.size());
  absl::Status status = WriteAt(file.get(), common, content.substr(common));
  if (status.ok()) status = WriteAt(file.get(), 0, content.substr(0, common));
  if (status.ok()) status = cut_to(content.size());
  if (status.ok()) return status;
  cut_to(old.size()).IgnoreError();
  WriteAt(file.get(), 0, old).IgnoreError();
  if (const absl::StatusOr<std::string> now = LoadFile(path); now.ok() && *now == old)
    return status;
  return absl::DataLossError(absl::StrCat(status.message(), "; the file is partly written"));
}

// Whether a new file of ours could take its place with nothing but the bytes changed.
bool IsReplaceable(const fs::path& path, const struct stat& info) {
  return info.st_nlink == 1 && info.st_uid == geteuid() && info.st_gid == getegid() &&
         listxattr(path.c_str(), nullptr, 0) <= 0;
}

}  // namespace

absl::StatusOr<std::string> LoadFile(const fs::path& path) {
  struct stat info{};
  if (stat(path.c_str(), &info) != 0) return absl::ErrnoToStatus(errno, "cannot find it");
  RETURN_IF_ERROR(RequireRegular(info));
  if (static_cast<size_t>(info.st_size) > kMaxFileBytes) return TooLarge(info.st_size);
  return ReadFile(path, kMaxFileBytes);
}

absl::Status StoreFile(const fs::path& path, absl::string_view content) {
  if (content.size() > kMaxFileBytes) return TooLarge(content.size());
  if (!path.has_filename()) return absl::InvalidArgumentError("it names a folder, not a file");
  const fs::path target = FollowLinks(path);
  struct stat info{};
  if (stat(path.c_str(), &info) != 0) {
    if (errno != ENOENT) return absl::ErrnoToStatus(errno, "cannot reach it");
    std::error_code error;
    fs::create_directories(target.parent_path(), error);
    if (error) return absl::ErrnoToStatus(error.value(), "cannot make its folder");
    return WriteFile(target, content);
  }
  RETURN_IF_ERROR(RequireRegular(info));
  if (access(path.c_str(), W_OK) != 0) return absl::ErrnoToStatus(errno, "it is not writable");
  // A rename is safest, but needs a writable folder and room for a second copy.
  if (IsReplaceable(target, info) && WriteFile(target, content, info.st_mode & ALLPERMS).ok()) {
    chmod(target.c_str(), info.st_mode & ALLPERMS);
    return absl::OkStatus();
  }
  return Overwrite(path, content);
}

}  // namespace steadyhand::desktop_host
