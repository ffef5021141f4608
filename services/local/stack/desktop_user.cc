#include "services/local/stack/desktop_user.h"

#include <grp.h>
#include <pwd.h>

#include <random>

#include <absl/strings/str_cat.h>

#include "services/lib/process/name_lock.h"

namespace steadyhand::local {
namespace {

// Neither Debian nor systemd hands these out, and they fit a container's 16-bit range.
constexpr uid_t kFirstId = 60706;
constexpr uid_t kIdCount = 478;

}  // namespace

absl::StatusOr<DesktopUser> DesktopUser::Reserve() {
  // A random start makes it unlikely that the user of a desktop that is just ending is next.
  const uid_t start = std::random_device()() % kIdCount;
  for (uid_t i = 0; i < kIdCount; ++i) {
    const uid_t id = kFirstId + (start + i) % kIdCount;
    if (getpwuid(id) != nullptr || getgrgid(id) != nullptr) continue;
    if (UniqueFd lock = process::LockName(absl::StrCat("steadyhand-desktop-user-", id));
        lock.valid())
      return DesktopUser(id, std::move(lock));
  }
  return absl::ResourceExhaustedError(absl::StrCat(
      "no user id from ", kFirstId, " to ", kFirstId + kIdCount - 1, " is free for a desktop"));
}

}  // namespace steadyhand::local
