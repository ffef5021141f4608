#pragma once

#include <cstdint>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>
#include <google/protobuf/descriptor.h>

namespace steadyhand::rpc {

// Two bytes on the wire can take a hundred once parsed. A value is a field that is set, or an entry
// of a list.
inline constexpr int64_t kMaxRequestValues = 100'000;
// Far enough below protobuf's own 100 that an event can hold the request, and a page the event.
inline constexpr int kMaxRequestDepth = 32;

struct ShapeLimits {
  int64_t values = kMaxRequestValues;
  int depth = kMaxRequestDepth;
};

// Judges the encoding of a `type` without building it. INVALID_ARGUMENT names the field at which a
// limit was passed. Bytes that are malformed are left for the parser to refuse.
absl::Status CheckWireShape(absl::string_view bytes, const google::protobuf::Descriptor& type,
                            const ShapeLimits& limits = {});

}  // namespace steadyhand::rpc
