#include "services/local/stack/folder.h"

#include <fcntl.h>

#include <cerrno>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/files.h"

namespace steadyhand::local {
namespace {

namespace fs = std::filesystem;

// Unlike flock(2), these locks can be asked about without being taken.
struct flock WholeFile() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET}; }

}  // namespace

Folder::Folder(const fs::path& path) {
  std::error_code error;
  path_ = fs::absolute(path, error);
  if (error) path_ = path;
}

fs::path Folder::PidFileOf(const std::string& process) const {
  return path_ / "run" / (process + ".pid");
}

fs::path Folder::LogOf(const std::string& process) const {
  return path_ / "logs" / (process + ".log");
}

absl::StatusOr<UniqueFd> Folder::Claim() const {
  if (path_.empty()) return absl::InvalidArgumentError("the stack's folder has no name");
  std::error_code error;
  for (const char* name : {"run", "logs"}) {
    fs::create_directories(path_ / name, error);
    if (error) {
      return absl::InvalidArgumentError(
          absl::StrCat("cannot create ", (path_ / name).string(), ": ", error.message()));
    }
  }
  UniqueFd lock(open(lock_file().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
  if (!lock.valid()) return absl::ErrnoToStatus(errno, "cannot open " + lock_file().string());
  if (struct flock range = WholeFile(); fcntl(lock.get(), F_OFD_SETLK, &range) != 0) {
    if (errno != EAGAIN) return absl::ErrnoToStatus(errno, "cannot lock " + lock_file().string());
    return absl::AlreadyExistsError("a stack is already running in " + path_.string());
  }
  // A stack that was killed leaves these.
  Withdraw();
  for (const fs::path& file : fs::directory_iterator(path_ / "run", error)) {
    if (file.extension() == ".pid") unlink(file.c_str());
  }
  return lock;
}

bool Folder::IsClaimed() const {
  const UniqueFd lock(open(lock_file().c_str(), O_RDONLY | O_CLOEXEC));
  struct flock range = WholeFile();
  return lock.valid() && fcntl(lock.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

bool Folder::HasHistory() const { return access(DataOf("postgres").c_str(), F_OK) == 0; }

absl::Status Folder::Publish(const Endpoints& endpoints) const {
  return WriteFile(
      env_file(),
      absl::StrCat(kPlannerVariable, "=", endpoints.planner, "\n", kRecorderVariable, "=",
                   endpoints.recorder, "\n", kApiKeyVariable, "=", endpoints.api_key, "\n",
                   kGatewayVariable, "=", endpoints.gateway, "\n"),
      0600);
}

void Folder::Withdraw() const { unlink(env_file().c_str()); }

absl::StatusOr<Endpoints> Folder::FindEndpoints() const {
  if (!IsClaimed()) return absl::UnavailableError("no stack is running in " + path_.string());
  const absl::StatusOr<std::string> text = ReadFile(env_file());
  if (absl::IsNotFound(text.status())) {
    return absl::UnavailableError("the stack in " + path_.string() + " is starting or stopping");
  }
  if (!text.ok()) return text.status();
  Endpoints endpoints;
  for (const absl::string_view line : absl::StrSplit(*text, '\n')) {
    const std::pair<std::string, std::string> entry = absl::StrSplit(line, absl::MaxSplits('=', 1));
    if (entry.first == kPlannerVariable) endpoints.planner = entry.second;
    if (entry.first == kRecorderVariable) endpoints.recorder = entry.second;
    if (entry.first == kApiKeyVariable) endpoints.api_key = entry.second;
    if (entry.first == kGatewayVariable) endpoints.gateway = entry.second;
  }
  return endpoints;
}

}  // namespace steadyhand::local
