#pragma once

#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "services/lib/session/wire.h"

namespace steadyhand {

// Names `data` by its digest.
wire::Blob MakeBlob(std::string data, absl::string_view media_type);

// Whether it is a screenshot, which can expire before its events. Files have no such type.
bool IsImage(const v1::BlobRef& ref);

// Visits each BlobRef in `message`, which may itself be one, until `visit` fails.
absl::Status ForEachBlobRef(const google::protobuf::Message& message,
                            absl::FunctionRef<absl::Status(const v1::BlobRef&)> visit);

}  // namespace steadyhand
