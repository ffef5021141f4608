#include "services/executor/lease/file_transfer.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/base/crypto.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/blobs.h"
#include "services/lib/session/file_limits.h"

namespace steadyhand::executor {

v1::ActionResult FileTransfer::Perform(const v1::Action& action, Workstation& workstation,
                                       const std::stop_token& stop) {
  if (action.has_put_file()) return Put(action.put_file(), workstation, stop);
  v1::ActionResult read = workstation.Perform(action, {}, stop).result;
  if (read.outcome() == v1::OUTCOME_DONE) return Keep(std::move(*read.mutable_output()));
  if (read.outcome() != v1::OUTCOME_REFUSED) return read;
  // A file that is missing must not keep the batch from fetching the others.
  return MakeResult(v1::OUTCOME_DONE, absl::StripSuffix(read.message(), ". Nothing was changed."));
}

v1::ActionResult FileTransfer::Put(const v1::PutFile& put, Workstation& workstation,
                                   const std::stop_token& stop) const {
  const std::string& digest = put.content().sha256();
  const auto blob = std::ranges::find_if(
      request_.blobs(), [&](const wire::Blob& sent) { return sent.ref().sha256() == digest; });
  if (blob == request_.blobs().end() || Sha256Hex(blob->data()) != digest) {
    return MakeResult(v1::OUTCOME_REFUSED,
                      "the file's bytes did not come with the batch. Nothing was changed.");
  }
  v1::Action create;
  create.mutable_create_file()->set_path(put.path());
  create.mutable_create_file()->set_content(blob->data());
  v1::ActionResult result = workstation.Perform(create, {}, stop).result;
  result.clear_output();
  return result;
}

v1::ActionResult FileTransfer::Keep(std::string bytes) {
  if (kept_bytes_ + std::ssize(bytes) > kMaxSessionFileTotalBytes) {
    return MakeResult(v1::OUTCOME_DONE,
                      absl::StrCat("with its ", bytes.size(), " bytes, the files would exceed ",
                                   kMaxSessionFileTotalBytes >> 20, " MiB in all"));
  }
  kept_bytes_ += std::ssize(bytes);
  wire::Blob blob = MakeBlob(std::move(bytes), kFileMediaType);
  v1::ActionResult result = MakeResult(v1::OUTCOME_DONE);
  *result.mutable_file() = blob.ref();
  *report_.add_blobs() = std::move(blob);
  return result;
}

}  // namespace steadyhand::executor
