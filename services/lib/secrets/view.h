#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>

#include "steadyhand/v1/keys.pb.h"

namespace steadyhand::secrets {

// What one caller may see of the record: an auditor all of it, and anybody else a copy in which
// undeclared credentials are masked.
class View {
 public:
  explicit View(const v1::ApiKey& key);

  bool masks() const { return masks_; }
  void Mask(google::protobuf::Message& message) const;
  // Whether a blob of this type must go through `MaskCredentials`. PERMISSION_DENIED for a model's
  // raw stream, in which a credential lies scattered over many pieces.
  absl::StatusOr<bool> MasksBlob(absl::string_view media_type) const;

 private:
  bool masks_;
};

}  // namespace steadyhand::secrets
