#pragma once

#include <sys/types.h>

#include <filesystem>
#include <set>

#include <absl/status/status.h>

// Removing what a session left. Call these only once its programs have ended.
namespace steadyhand::desktop_host {

// Removes all that is in a folder, however deep or unreadable. Follows no symbolic link, not even
// `folder` itself. Leaves mounts alone, and other users' files that it may not remove.
absl::Status EmptyFolder(const std::filesystem::path& folder);

// Makes `folder` an empty, private folder of this user, whatever a session put in its place.
absl::Status RenewFolder(const std::filesystem::path& folder);

// Removes this user's System V shared memory, semaphores and message queues.
void RemoveAllIpcObjects();
// Removes the System V shared memory that one of `creators` made and nobody uses.
void RemoveSharedMemoryOf(const std::set<pid_t>& creators);

}  // namespace steadyhand::desktop_host
