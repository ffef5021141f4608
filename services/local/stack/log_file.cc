#include "services/local/stack/log_file.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>

#include <absl/strings/ascii.h>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::local {
namespace {

constexpr size_t kTailBytes = 2000;

}  // namespace

absl::StatusOr<LogFile> LogFile::Open(const std::filesystem::path& path) {
  LogFile log;
  log.path_ = path;
  RETURN_IF_ERROR(log.Reopen());
  return log;
}

absl::Status LogFile::Reopen() {
  file_.Reset(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!file_.valid()) return absl::ErrnoToStatus(errno, "cannot open " + path_.string());
  size_ = lseek(file_.get(), 0, SEEK_END);
  return absl::OkStatus();
}

void LogFile::Append(absl::string_view bytes) {
  if (size_ + bytes.size() > kMaxBytes) {
    std::rename(path_.c_str(), (path_.string() + ".1").c_str());
    Reopen().IgnoreError();
  }
  WriteAll(file_.get(), bytes).IgnoreError();
  size_ += bytes.size();
  tail_.append(bytes.data(), bytes.size());
  if (tail_.size() > kTailBytes) tail_.erase(0, tail_.size() - kTailBytes);
}

std::string LogFile::Tail() const {
  absl::string_view tail = absl::StripTrailingAsciiWhitespace(tail_);
  const size_t first_break = tail.find('\n');
  if (tail_.size() == kTailBytes && first_break != absl::string_view::npos) {
    tail.remove_prefix(first_break + 1);
  }
  return ToValidUtf8(tail);
}

}  // namespace steadyhand::local
