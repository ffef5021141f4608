#pragma once

#include <sys/types.h>

#include <filesystem>
#include <vector>

#include <absl/status/statusor.h>

// Setting a desktop apart from the rest of the machine. All of it needs root.
namespace steadyhand::desktop_host {

// Makes the next child the first process of a new PID namespace. Returns false, having changed
// nothing, where that or what EnterNamespaces does is not permitted.
bool PreparePidNamespace();

// For that child: takes mount and IPC namespaces of its own, with a /proc that matches.
absl::Status EnterNamespaces();

// Covers /tmp, /var/tmp and /dev/shm with empty folders, and returns those covered. The `visible`
// folders, which are canonical, stay at their paths, even below one that `user` cannot enter.
// Call it only after EnterNamespaces.
absl::StatusOr<std::vector<std::filesystem::path>> MakeTemporaryFoldersPrivate(
    uid_t user, std::vector<std::filesystem::path> visible);

// Gives `user` and its group entries in this namespace's account files, unless they have them.
// LibreOffice, ssh and others do not start without. Call it only after MakeTemporaryFoldersPrivate.
absl::Status NameUser(uid_t user, const std::filesystem::path& home);

// For good, and with the group of the same number.
absl::Status BecomeUser(uid_t user);

// The outermost of `folder` and its parents that BecomeUser would close to us. Empty if none.
std::filesystem::path FirstClosedFolder(const std::filesystem::path& folder, uid_t user);

// Whether `path` is `folder` or lies below it. Both are canonical.
bool IsWithin(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace steadyhand::desktop_host
