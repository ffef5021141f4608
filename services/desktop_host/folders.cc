#include "services/desktop_host/folders.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include "services/desktop_host/system/isolation.h"
#include "services/desktop_host/system/wipe.h"
#include "services/lib/base/log.h"
#include "services/lib/base/status.h"

namespace steadyhand::desktop_host {
namespace {

namespace fs = std::filesystem;

absl::Status HandOver(const fs::path& folder, const Options& options) {
  if (options.user && lchown(folder.c_str(), *options.user, *options.user) != 0) {
    return absl::ErrnoToStatus(errno, "cannot hand over " + folder.string());
  }
  return absl::OkStatus();
}

absl::StatusOr<UniqueFd> ClaimHome(const fs::path& home, const Options& options) {
  if (options.user && !FirstClosedFolder(options.dir, *options.user).empty()) {
    return absl::PermissionDeniedError("the desktop's user cannot enter it");
  }
  UniqueFd lock(open(options.dir.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock.valid()) return absl::ErrnoToStatus(errno, "cannot open " + options.dir.string());
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    return absl::UnavailableError("another desktop is using it");
  }
  if (mkdir(home.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    return absl::ErrnoToStatus(errno, "cannot make " + home.string());
  }
  // A host that was killed may have left files of another user.
  RETURN_IF_ERROR(EmptyFolder(home));
  RETURN_IF_ERROR(HandOver(home, options));
  return lock;
}

}  // namespace

absl::StatusOr<Folders> MakeFolders(const Options& options) {
  std::string scratch = "/tmp/steadyhand-desktop-XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr) {
    return absl::ErrnoToStatus(errno, "cannot make the desktop's folder in /tmp");
  }
  Folders folders{.scratch = scratch, .home = fs::path(scratch) / "home"};
  if (absl::Status status = HandOver(folders.scratch, options); !status.ok()) {
    rmdir(scratch.c_str());
    return status;
  }
  if (options.dir.empty()) return folders;
  const fs::path home = options.dir / "desktop-home";
  if (absl::StatusOr<UniqueFd> lock = ClaimHome(home, options); lock.ok()) {
    folders.home = home;
    folders.home_lock = *std::move(lock);
  } else {
    LogInfo("the desktop's home is not in --dir",
            {{"home", folders.home.native()}, {"cause", lock.status().message()}});
  }
  return folders;
}

void RemoveFolders(const Folders& folders) {
  const auto remove = [](const fs::path& folder) {
    if (const absl::Status status = EmptyFolder(folder); !status.ok()) {
      LogWarning("a folder of the desktop is left", {{"error", status.message()}});
    }
    rmdir(folder.c_str());
  };
  remove(folders.scratch);
  if (folders.home_lock.valid()) remove(folders.home);
}

absl::Status CopyTemplate(const fs::path& home_template, const fs::path& home) {
  std::error_code error;
  fs::path source = home_template;
  for (fs::recursive_directory_iterator entry(home_template, error), end; !error && entry != end;
       entry.increment(error)) {
    source = entry->path();
    const fs::path copy = home / source.lexically_relative(home_template);
    const fs::file_status status = entry->symlink_status(error);
    if (fs::is_symlink(status)) {
      fs::copy_symlink(source, copy, error);
    } else if (fs::is_directory(status) && fs::create_directory(copy, error)) {
      fs::permissions(copy, status.permissions() | fs::perms::owner_all, error);
    } else if (fs::is_regular_file(status) && fs::copy_file(source, copy, error)) {
      fs::permissions(copy, status.permissions() | fs::perms::owner_write, error);
    }
    if (error) break;
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot copy " + source.string());
  return absl::OkStatus();
}

}  // namespace steadyhand::desktop_host
