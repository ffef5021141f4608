#include "services/lib/session/blobs.h"

#include <utility>

#include "services/lib/base/crypto.h"

namespace steadyhand {

wire::Blob MakeBlob(std::string data, absl::string_view media_type) {
  wire::Blob blob;
  blob.mutable_ref()->set_sha256(Sha256Hex(data));
  blob.mutable_ref()->set_size_bytes(static_cast<int64_t>(data.size()));
  blob.mutable_ref()->set_media_type(std::string(media_type));
  blob.set_data(std::move(data));
  return blob;
}

}  // namespace steadyhand
