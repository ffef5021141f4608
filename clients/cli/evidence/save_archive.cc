#include <fcntl.h>

#include <cerrno>
#include <filesystem>
#include <iostream>

#include <absl/cleanup/cleanup.h>

#include "clients/cli/evidence/evidence.h"
#include "clients/cli/interrupts.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/base/unique_fd.h"

namespace steadyhand::cli {
namespace {

absl::Status Download(const Recorder& recorder, const v1::ExportSessionRequest& request, int file,
                      const std::string& failure, const std::stop_token& interrupted) {
  std::stop_source stop;
  const std::stop_callback on_interrupt(interrupted, [&] { stop.request_stop(); });
  absl::Status written;
  absl::Status streamed;
  bool began = false;
  const auto write = [&](const v1::BlobChunk& chunk) {
    began = true;
    written.Update(Annotate(WriteAll(file, chunk.data()), failure));
    if (!written.ok()) stop.request_stop();
  };
  // Only until it begins, since each export is an entry of the ledger.
  const absl::Status reached = Retry(recorder.peer(), {.stop = interrupted}, [&] {
    streamed = rpc::Stream(recorder.stub(), &Recorder::Stub::ExportSession, request, write,
                           {.timeout = absl::Hours(6), .stop = stop.get_token()});
    return began ? absl::OkStatus() : streamed;
  });
  if (interrupted.stop_requested()) return absl::CancelledError("interrupted. Nothing was saved");
  RETURN_IF_ERROR(written);
  return began ? Annotate(streamed, "nothing was saved") : reached;
}

}  // namespace

absl::Status SaveArchive(const EvidenceOptions& options) {
  namespace fs = std::filesystem;
  v1::ExportSessionRequest request;
  ASSIGN_OR_RETURN(*request.mutable_session(), ParseSessionName(options.session));
  const fs::path path = options.archive;
  const std::string failure = "cannot write " + options.archive;
  std::error_code ignored;
  if (const auto found = fs::symlink_status(path, ignored);
      fs::exists(found) && !fs::is_regular_file(found)) {
    return absl::InvalidArgumentError(failure + ": it exists, and is not a plain file");
  }
  const Interrupts interrupts;
  const fs::path draft = path.parent_path() / (".draft-" + RandomHex(8));
  // Nothing in it is masked.
  const UniqueFd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file.valid()) return absl::ErrnoToStatus(errno, failure);
  const absl::Cleanup remove_draft = [&] { unlink(draft.c_str()); };
  RETURN_IF_ERROR(
      WithItsRecorder(options.history, request.session(), [&](const Recorder& recorder) {
        return Download(recorder, request, file.get(), failure, interrupts.first());
      }));
  if (fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0) {
    return absl::ErrnoToStatus(errno, failure);
  }
  std::cout << "Saved " << request.session() << " in " << Printable(options.archive) << " ("
            << FormatCount(lseek(file.get(), 0, SEEK_CUR)) << " bytes).\n";
  return absl::OkStatus();
}

}  // namespace steadyhand::cli
