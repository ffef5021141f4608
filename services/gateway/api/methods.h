#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>
#include <google/protobuf/descriptor.h>

namespace steadyhand::gateway {

inline constexpr char kArchiveMediaType[] = "application/x-tar";

// A method of a public service, and what its descriptor means for HTTP.
struct Method {
  const google::protobuf::MethodDescriptor* descriptor = nullptr;
  // "Planner/GetSession".
  std::string name;
  // It changes nothing, so it also takes GET.
  bool only_reads = false;
  // Its answer is a stream, which goes out as one archive, or else as server-sent events.
  bool exports = false;
  bool sends_events = false;
  // It is a stream or a wait, which can be ended at any time and asked for again.
  bool lasts = false;
  // It changes state, and may wait for long for a desktop, a model, a person or its reader.
  bool blocks = false;
  // It is a part of a person's taking over.
  bool steers = false;
  // Each of its messages makes the ones before it worthless.
  bool supersedes = false;
  // The fields of its request, if it has them, that `Idempotency-Key`, `Last-Event-ID` and a body
  // of raw bytes go to.
  const google::protobuf::FieldDescriptor* request_id = nullptr;
  const google::protobuf::FieldDescriptor* after_sequence = nullptr;
  const google::protobuf::FieldDescriptor* raw_body = nullptr;
};

const std::vector<Method>& Methods();
// Null if there is none of that name.
const Method* FindMethod(absl::string_view name);

}  // namespace steadyhand::gateway
