#include "services/lib/session/requests.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "services/lib/base/crypto.h"

namespace steadyhand {

absl::Status CheckRequestId(const std::string& id) {
  if (id.size() <= 128 && std::ranges::all_of(id, absl::ascii_isprint)) return absl::OkStatus();
  return absl::InvalidArgumentError("request_id must be at most 128 printable ASCII characters");
}

absl::Status CheckRemark(absl::string_view field, const std::string& text) {
  if (text.size() <= 1024) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the ", field, " has ", text.size(), " bytes, and the limit is 1024"));
}

std::string DigestOfRequest(const google::protobuf::Message& request) {
  std::string bytes = request.GetTypeName() + '\n';
  {
    google::protobuf::io::StringOutputStream sink(&bytes);
    google::protobuf::io::CodedOutputStream stream(&sink);
    stream.SetSerializationDeterministic(true);
    request.SerializeToCodedStream(&stream);
  }
  return Sha256Hex(bytes);
}

}  // namespace steadyhand
