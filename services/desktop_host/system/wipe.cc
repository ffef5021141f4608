#include "services/desktop_host/system/wipe.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <tuple>

#include <absl/functional/function_ref.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::desktop_host {
namespace {

// Deeper folders are moved to the top, so that neither stack nor descriptors run out.
constexpr int kMaxDepth = 64;

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
};
using OpenFolder = std::unique_ptr<DIR, CloseFolder>;

OpenFolder Open(int parent, const char* name) {
  const int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  return OpenFolder(fd < 0 ? nullptr : fdopendir(fd));
}

bool Examine(int parent, const char* name, struct statx& info) {
  return statx(parent, name, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT,
               STATX_TYPE | STATX_MODE | STATX_UID, &info) == 0;
}

void MendPermissions(int parent, const char* name, const struct statx& info) {
  if (S_ISDIR(info.stx_mode) && (info.stx_mode & S_IRWXU) != S_IRWXU) {
    // If this fails, so does the removal, which reports it.
    std::ignore = fchmodat(parent, name, (info.stx_mode & ALLPERMS) | S_IRWXU, 0);
  }
}

class Wiper {
 public:
  Wiper(DIR* top, const struct statx& info) : top_(top), top_info_(info) {}

  absl::Status Run() {
    do {
      moved_ = false;
      rewinddir(top_);
      RETURN_IF_ERROR(Empty(top_, 0));
    } while (moved_);
    return absl::OkStatus();
  }

 private:
  absl::Status Empty(DIR* folder, int depth) {
    while (const dirent* entry = readdir(folder)) {
      const absl::string_view name = entry->d_name;
      if (name != "." && name != "..") RETURN_IF_ERROR(Remove(dirfd(folder), entry->d_name, depth));
    }
    return absl::OkStatus();
  }

  absl::Status Remove(int parent, const char* name, int depth) {
    struct statx info{};
    if (!Examine(parent, name, info) || IsMount(info)) return absl::OkStatus();
    if (!S_ISDIR(info.stx_mode)) return Check(unlinkat(parent, name, 0), name, info);
    MendPermissions(parent, name, info);
    if (depth == kMaxDepth) {
      const int result = renameat(parent, name, dirfd(top_), RandomHex(8).c_str());
      moved_ |= result == 0;
      return Check(result, name, info);
    }
    const OpenFolder folder = Open(parent, name);
    if (folder == nullptr) return Check(-1, name, info);
    RETURN_IF_ERROR(Empty(folder.get(), depth + 1));
    const int result = unlinkat(parent, name, AT_REMOVEDIR);
    // What is still in it was kept on purpose.
    return result != 0 && errno == ENOTEMPTY ? absl::OkStatus() : Check(result, name, info);
  }

  bool IsMount(const struct statx& info) const {
    // Overlay file systems give files, but not folders, the device of their layer.
    const bool other_device = info.stx_dev_major != top_info_.stx_dev_major ||
                              info.stx_dev_minor != top_info_.stx_dev_minor;
    return (info.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0 ||
           (S_ISDIR(info.stx_mode) && other_device);
  }

  static absl::Status Check(int result, const char* name, const struct statx& info) {
    const int error = errno;
    if (result == 0 || info.stx_uid != geteuid()) return absl::OkStatus();
    return absl::ErrnoToStatus(error, "cannot remove " + Quote(name));
  }

  DIR* top_;
  struct statx top_info_;
  bool moved_ = false;
};

void RemoveSharedMemory(absl::FunctionRef<bool(const shmid_ds&)> is_left_over) {
  shm_info summary{};
  const int last = shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&summary));
  for (int index = 0; index <= last; ++index) {
    shmid_ds segment{};
    const int id = shmctl(index, SHM_STAT_ANY, &segment);
    if (id >= 0 && segment.shm_perm.cuid == geteuid() && segment.shm_nattch == 0 &&
        is_left_over(segment)) {
      shmctl(id, IPC_RMID, nullptr);
    }
  }
}

}  // namespace

absl::Status EmptyFolder(const std::filesystem::path& folder) {
  const std::string failure = "cannot empty " + folder.string();
  struct statx info{};
  if (!Examine(AT_FDCWD, folder.c_str(), info)) {
    return errno == ENOENT ? absl::OkStatus() : absl::ErrnoToStatus(errno, failure);
  }
  MendPermissions(AT_FDCWD, folder.c_str(), info);
  const OpenFolder top = Open(AT_FDCWD, folder.c_str());
  if (top == nullptr) return absl::ErrnoToStatus(errno, failure);
  return Annotate(Wiper(top.get(), info).Run(), failure);
}

absl::Status RenewFolder(const std::filesystem::path& folder) {
  struct statx info{};
  if (Examine(AT_FDCWD, folder.c_str(), info) && S_ISDIR(info.stx_mode)) {
    if (info.stx_uid != geteuid()) {
      return absl::PermissionDeniedError(folder.string() + " belongs to another user");
    }
    chmod(folder.c_str(), S_IRWXU);
    return EmptyFolder(folder);
  }
  unlink(folder.c_str());
  if (mkdir(folder.c_str(), S_IRWXU) != 0) {
    return absl::ErrnoToStatus(errno, "cannot make " + folder.string());
  }
  return absl::OkStatus();
}

void RemoveAllIpcObjects() {
  RemoveSharedMemory([](const shmid_ds&) { return true; });
  seminfo semaphores{};
  for (int index = semctl(0, 0, SEM_INFO, &semaphores); index >= 0; --index) {
    semid_ds set{};
    const int id = semctl(index, 0, SEM_STAT_ANY, &set);
    if (id >= 0 && set.sem_perm.cuid == geteuid()) semctl(id, 0, IPC_RMID);
  }
  msginfo queues{};
  for (int index = msgctl(0, MSG_INFO, reinterpret_cast<msqid_ds*>(&queues)); index >= 0; --index) {
    msqid_ds queue{};
    const int id = msgctl(index, MSG_STAT_ANY, &queue);
    if (id >= 0 && queue.msg_perm.cuid == geteuid()) msgctl(id, IPC_RMID, nullptr);
  }
}

void RemoveSharedMemoryOf(const std::set<pid_t>& creators) {
  RemoveSharedMemory([&](const shmid_ds& segment) { return creators.contains(segment.shm_cpid); });
}

}  // namespace steadyhand::desktop_host
