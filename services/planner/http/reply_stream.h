#pragma once

#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "services/planner/http/sse.h"

namespace steadyhand::http {

// Splits a streamed reply into the JSON of its events, however its bytes were cut: server-sent
// events, or the binary frames of Bedrock. A frame with an exception gives {"error": ...}.
class ReplyStream {
 public:
  // `media_type` is what `MediaTypeOf` gave.
  explicit ReplyStream(absl::string_view media_type);

  // That of a stream, or "application/json" for any other Content-Type.
  static absl::string_view MediaTypeOf(absl::string_view content_type);
  static bool IsStream(absl::string_view media_type);

  absl::Status Feed(absl::string_view bytes,
                    absl::FunctionRef<absl::Status(absl::string_view)> on_event);

 private:
  const bool framed_;
  SseParser events_;
  // The start of a frame.
  std::string pending_;
};

}  // namespace steadyhand::http
