#include "services/desktop_host/system/isolation.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>

#include <absl/functional/function_ref.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/unique_fd.h"

namespace steadyhand::desktop_host {
namespace {

namespace fs = std::filesystem;

bool SucceedsInChild(absl::FunctionRef<bool()> attempt) {
  const pid_t child = fork();
  if (child == 0) _exit(attempt() ? 0 : 1);
  int status = 1;
  return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
}

absl::Status Cover(const fs::path& folder, const char* options) {
  if (mount("tmpfs", folder.c_str(), "tmpfs", MS_NOSUID | MS_NODEV, options) != 0) {
    return absl::ErrnoToStatus(errno, "cannot cover " + folder.string());
  }
  return absl::OkStatus();
}

absl::Status Reveal(const fs::path& folder, const UniqueFd& original, uid_t user) {
  // The user loses nothing by this, since it could not look inside.
  if (const fs::path closed = FirstClosedFolder(folder.parent_path(), user); !closed.empty()) {
    RETURN_IF_ERROR(Cover(closed, "mode=755"));
  }
  std::error_code error;
  fs::create_directories(folder, error);
  const std::string source = absl::StrCat("/proc/self/fd/", original.get());
  if (mount(source.c_str(), folder.c_str(), nullptr, MS_BIND | MS_REC, nullptr) != 0) {
    return absl::ErrnoToStatus(error ? error.value() : errno, "cannot share " + folder.string());
  }
  return absl::OkStatus();
}

// The machine's own file stays as it is.
absl::Status AddEntry(const fs::path& file, const std::string& entry) {
  ASSIGN_OR_RETURN(const std::string entries, ReadFile(file));
  const fs::path copy = "/tmp" / file.filename();
  RETURN_IF_ERROR(
      WriteFile(copy, absl::StrCat(entries, entries.ends_with('\n') ? "" : "\n", entry, "\n")));
  const int error = mount(copy.c_str(), file.c_str(), nullptr, MS_BIND, nullptr) == 0 ? 0 : errno;
  unlink(copy.c_str());
  return absl::ErrnoToStatus(error, "cannot cover " + file.string());
}

}  // namespace

bool PreparePidNamespace() {
  // Rehearsed, because there is no way back from a half-made namespace.
  const bool permitted = SucceedsInChild([] {
    return unshare(CLONE_NEWPID) == 0 && SucceedsInChild([] { return EnterNamespaces().ok(); });
  });
  return permitted && unshare(CLONE_NEWPID) == 0;
}

absl::Status EnterNamespaces() {
  if (unshare(CLONE_NEWNS | CLONE_NEWIPC) != 0 ||
      mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0 ||
      mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) != 0) {
    return absl::ErrnoToStatus(errno, "cannot give the desktop its own namespaces");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<fs::path>> MakeTemporaryFoldersPrivate(uid_t user,
                                                                  std::vector<fs::path> visible) {
  std::ranges::sort(visible);
  std::vector<UniqueFd> originals;
  originals.reserve(visible.size());
  for (const fs::path& folder : visible) {
    originals.emplace_back(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  }
  std::vector<fs::path> covered;
  for (const char* name : {"/tmp", "/var/tmp", "/dev/shm"}) {
    std::error_code missing;
    const fs::path folder = fs::canonical(name, missing);
    const auto holds_it = [&](const fs::path& other) { return IsWithin(folder, other); };
    if (missing || std::ranges::any_of(visible, holds_it)) continue;
    RETURN_IF_ERROR(Cover(folder, "mode=1777"));
    covered.push_back(folder);
  }
  for (size_t i = 0; i < visible.size(); ++i) {
    RETURN_IF_ERROR(Reveal(visible[i], originals[i], user));
  }
  return covered;
}

absl::Status NameUser(uid_t user, const fs::path& home) {
  if (getpwuid(user) != nullptr) return absl::OkStatus();
  // Those two would end the field.
  const bool fits = home.string().find_first_of(":\n") == std::string::npos;
  RETURN_IF_ERROR(
      AddEntry("/etc/passwd", absl::StrCat("desktop:x:", user, ":", user,
                                           "::", fits ? home.string() : "/tmp", ":/bin/bash")));
  if (getgrgid(user) != nullptr) return absl::OkStatus();
  return AddEntry("/etc/group", absl::StrCat("desktop:x:", user, ":"));
}

absl::Status BecomeUser(uid_t user) {
  if (setgroups(0, nullptr) != 0 || setgid(user) != 0 || setuid(user) != 0) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot become user ", user));
  }
  return absl::OkStatus();
}

fs::path FirstClosedFolder(const fs::path& folder, uid_t user) {
  fs::path prefix;
  for (const fs::path& part : folder) {
    prefix /= part;
    struct stat info{};
    if (stat(prefix.c_str(), &info) != 0) break;
    const mode_t by_group = info.st_gid == user ? S_IXGRP : S_IXOTH;
    if ((info.st_mode & (info.st_uid == user ? S_IXUSR : by_group)) == 0) return prefix;
  }
  return {};
}

bool IsWithin(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

}  // namespace steadyhand::desktop_host
