#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <absl/status/statusor.h>

#include "steadyhand/v1/event.pb.h"

namespace steadyhand::recorder {

// An event that a planner has sent.
struct NewEvent {
  // Checks what can be known of an event by itself. UNAVAILABLE if it needs a newer reader, since
  // another recorder may be one. `bytes` outlives the result.
  static absl::StatusOr<NewEvent> Parse(const std::string& bytes);

  absl::string_view bytes;
  std::string hash;
  // The name of the field that is set in `Event.kind`. Empty if this build does not know it.
  std::string kind;
  v1::Event event;
};

struct NamedBlob {
  int64_t size_bytes = 0;
  // Whether it is only ever named as one.
  bool image = true;
};

// By digest.
using NamedBlobs = std::map<std::string, NamedBlob>;

// Adds each BlobRef in `message`, which may itself be one. INVALID_ARGUMENT if one is malformed or
// contradicts another.
absl::Status CollectBlobRefs(const google::protobuf::Message& message, NamedBlobs& blobs);

}  // namespace steadyhand::recorder
