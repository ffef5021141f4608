#include "services/planner/api/uploads.h"

#include <thread>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/session/blobs.h"
#include "services/lib/session/file_limits.h"

namespace steadyhand::planner {
namespace {

constexpr absl::Duration kUploadTimeout = absl::Minutes(5);
constexpr int64_t kMaxHeldUploadBytes = 4 * kMaxSessionFileBytes;

}  // namespace

absl::StatusOr<v1::BlobRef> Uploads::Receive(const std::string& tenant,
                                             grpc::ServerContext& context,
                                             grpc::ServerReader<v1::UploadFileRequest>& reader) {
  const std::jthread deadline([&context](const std::stop_token& finished) {
    if (Pause(kUploadTimeout, finished)) context.TryCancel();
  });
  int64_t size = 0;
  const absl::Cleanup let_go = [&] { held_bytes_ -= size; };
  std::string bytes;
  for (v1::UploadFileRequest piece; reader.Read(&piece); bytes += piece.data()) {
    size += std::ssize(piece.data());
    const int64_t held = held_bytes_ += std::ssize(piece.data());
    if (size > kMaxSessionFileBytes) {
      return absl::InvalidArgumentError(absl::StrCat(
          "a file may have at most ", kMaxSessionFileBytes >> 20, " MiB. Nothing was stored"));
    }
    if (held > kMaxHeldUploadBytes) {
      return WithRetryDelay(
          absl::ResourceExhaustedError("too much is being uploaded at once. Nothing was stored"),
          absl::Seconds(1));
    }
  }
  // A broken stream ends as a whole one does. A part that slips through gets a name of its own.
  if (context.IsCancelled()) return absl::CancelledError("the upload was cut off");
  wire::WriteBlobRequest request;
  request.set_tenant(tenant);
  *request.mutable_blob() = MakeBlob(std::move(bytes), kFileMediaType);
  RETURN_IF_ERROR(journal_.WriteBlob(request));
  return request.blob().ref();
}

}  // namespace steadyhand::planner
