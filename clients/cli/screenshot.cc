#include "clients/cli/screenshot.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include <absl/strings/str_cat.h>

#include "clients/cli/describe.h"
#include "clients/cli/long_call.h"
#include "clients/cli/record.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/files.h"
#include "services/lib/base/unique_fd.h"
#include "services/lib/session/summary.h"

namespace steadyhand::cli {
namespace {

// Without an image if the session has ended.
absl::StatusOr<v1::LiveFrame> FirstLiveFrame(const Planner& planner, const std::string& name,
                                             absl::Duration timeout) {
  v1::WatchScreenRequest request;
  request.set_name(name);
  v1::LiveFrame frame;
  const absl::Status status =
      Persist(planner, name, {.limit = {.timeout = timeout}}, [&](const rpc::CallOptions& limit) {
        rpc::CallContext context(limit);
        const auto reader = planner.stub().WatchScreen(&context, request);
        const bool came = reader->Read(&frame);
        if (came) context.TryCancel();
        const grpc::Status ending = reader->Finish();
        return came ? absl::OkStatus() : rpc::FromGrpc(ending);
      });
  if (absl::IsDeadlineExceeded(status)) {
    return absl::DeadlineExceededError(
        absl::StrCat(name, " had no desktop to show within ", FormatElapsed(timeout)));
  }
  RETURN_IF_ERROR(status);
  return frame;
}

absl::StatusOr<v1::LiveFrame> LastRecordedFrame(const Location& location, const std::string& name) {
  ASSIGN_OR_RETURN(const Target target, location.FindRecorder());
  const Recorder recorder(target);
  v1::LiveFrame frame;
  v1::BlobRef image;
  v1::DesktopLeased desktop;
  RETURN_IF_ERROR(ForEachEvent(recorder, name, [&](const v1::Event& event) {
    if (event.has_desktop_leased()) desktop = event.desktop_leased();
    for (const v1::ActionResult& result : event.batch_finished().results()) {
      const v1::Size& shown = result.frame().native_size();
      const v1::Size& whole = result.frame().of_page() ? desktop.viewport() : desktop.screen_size();
      // A zoom shows less.
      if (!result.has_frame() || shown.width() < whole.width() || shown.height() < whole.height()) {
        continue;
      }
      *frame.mutable_native_size() = shown;
      image = result.frame().image();
      *frame.mutable_time() = event.time();
    }
    return absl::OkStatus();
  }));
  if (image.sha256().empty()) return absl::NotFoundError(name + " has ended without a screenshot");
  ASSIGN_OR_RETURN(*frame.mutable_image(), FetchBlob(recorder, image));
  frame.set_media_type(image.media_type());
  Note(name + " has ended. This is its last recorded screenshot.");
  return frame;
}

}  // namespace

absl::Status SaveScreenshot(const ScreenshotOptions& options) {
  const bool piped = options.file == "-";
  if (piped && (options.json || isatty(STDOUT_FILENO) == 1)) {
    return absl::InvalidArgumentError(
        "a picture cannot go to a terminal or into JSON: name a file");
  }
  if (!piped) RETURN_IF_ERROR(CheckImagePath(options.file));
  ASSIGN_OR_RETURN(const std::string name, ParseSessionName(options.session));
  ASSIGN_OR_RETURN(const Target target, options.location.FindPlanner());
  const Planner planner(target);
  ASSIGN_OR_RETURN(const v1::Session session, ReadSession(planner, name));
  RETURN_IF_ERROR(CheckImagesKept(session));
  v1::LiveFrame frame;
  if (!HasEnded(session) || session.spec().mode() == v1::MODE_PREDICT) {
    ASSIGN_OR_RETURN(frame, FirstLiveFrame(planner, name, options.timeout));
  }
  if (frame.image().empty()) {
    ASSIGN_OR_RETURN(frame, LastRecordedFrame(options.location, name));
  }
  if (piped) return WriteAll(STDOUT_FILENO, frame.image());
  RETURN_IF_ERROR(SaveImage(options.file, frame.image()));
  frame.clear_image();
  if (options.json) return PrintJson(frame);
  Note(absl::StrCat("Saved the ", Describe(frame.native_size()), " screen as ", options.file));
  return absl::OkStatus();
}

absl::Status CheckImagePath(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::absolute(path, ignored).parent_path();
  const bool exists = std::filesystem::exists(path, ignored);
  if (std::filesystem::is_directory(path, ignored)) {
    errno = EISDIR;
  } else if (access(exists ? path.c_str() : folder.c_str(), W_OK) == 0) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("cannot save a screenshot as ", path, ": ", std::strerror(errno)));
}

absl::Status SaveImage(const std::string& path, absl::string_view bytes) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::symlink_status(path, ignored);
  if (!exists(status) || is_regular_file(status)) return WriteFile(path, bytes);
  // A pipe, a device or a link is written to, and not replaced.
  const UniqueFd file(open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  if (!file.valid()) return absl::ErrnoToStatus(errno, "cannot write " + path);
  return WriteAll(file.get(), bytes);
}

}  // namespace steadyhand::cli
