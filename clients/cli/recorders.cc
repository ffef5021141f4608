#include "clients/cli/recorders.h"

#include <filesystem>
#include <vector>

#include "clients/cli/local_stacks.h"
#include "services/lib/base/reasons.h"

namespace steadyhand::cli {

absl::Status ForEachRecorder(const HistoryOptions& options,
                             absl::FunctionRef<absl::StatusOr<bool>(const Recorder&)> visit) {
  if (!options.local) {
    ASSIGN_OR_RETURN(const Target target, options.location.FindRecorder());
    return visit(Recorder(target)).status();
  }
  std::vector<std::filesystem::path> folders = {options.location.dir};
  if (options.location.dir.empty()) {
    ASSIGN_OR_RETURN(folders, OwnStackFolders());
  }
  for (const std::filesystem::path& folder : folders) {
    ASSIGN_OR_RETURN(const HistorySource source, OpenHistory(folder));
    ASSIGN_OR_RETURN(const bool done, visit(Recorder(source.recorder)));
    if (done) break;
  }
  return absl::OkStatus();
}

absl::Status WithEveryRecorder(const HistoryOptions& options,
                               absl::FunctionRef<absl::Status(const Recorder&)> work) {
  return ForEachRecorder(options, [&](const Recorder& recorder) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(work(recorder));
    return false;
  });
}

bool HasOneRecorder(const HistoryOptions& options) {
  return !options.local || !options.location.dir.empty();
}

absl::Status WithItsRecorder(const HistoryOptions& options, const std::string& session,
                             absl::FunctionRef<absl::Status(const Recorder&)> work) {
  bool found = false;
  RETURN_IF_ERROR(ForEachRecorder(options, [&](const Recorder& recorder) -> absl::StatusOr<bool> {
    const absl::Status status = work(recorder);
    found = ReasonOf(status) != reasons::kSessionNotFound;
    if (found) RETURN_IF_ERROR(status);
    return found;
  }));
  return found ? absl::OkStatus() : absl::NotFoundError("there is no session " + session);
}

}  // namespace steadyhand::cli
