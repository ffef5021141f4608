#include "services/lib/session/blobs.h"

#include <utility>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"

namespace steadyhand {

wire::Blob MakeBlob(std::string data, absl::string_view media_type) {
  wire::Blob blob;
  blob.mutable_ref()->set_sha256(Sha256Hex(data));
  blob.mutable_ref()->set_size_bytes(static_cast<int64_t>(data.size()));
  blob.mutable_ref()->set_media_type(std::string(media_type));
  blob.set_data(std::move(data));
  return blob;
}

bool IsImage(const v1::BlobRef& ref) { return ref.media_type().starts_with("image/"); }

absl::Status ForEachBlobRef(const google::protobuf::Message& message,
                            absl::FunctionRef<absl::Status(const v1::BlobRef&)> visit) {
  using google::protobuf::FieldDescriptor;
  if (const auto* ref = dynamic_cast<const v1::BlobRef*>(&message)) return visit(*ref);
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->cpp_type() != FieldDescriptor::CPPTYPE_MESSAGE) continue;
    if (!field->is_repeated()) {
      RETURN_IF_ERROR(ForEachBlobRef(reflection.GetMessage(message, field), visit));
      continue;
    }
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      RETURN_IF_ERROR(ForEachBlobRef(reflection.GetRepeatedMessage(message, field, i), visit));
    }
  }
  return absl::OkStatus();
}

}  // namespace steadyhand
