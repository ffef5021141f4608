#pragma once

#include <functional>
#include <memory>
#include <string>

#include "services/planner/models/provider.h"

namespace steadyhand::planner::anthropic {

// Assembles one reply of the Messages API. Every error means that the reply is unusable:
// FAILED_PRECONDITION if asking again is pointless, and otherwise UNAVAILABLE or INVALID_ARGUMENT.
class ReplyDecoder {
 public:
  explicit ReplyDecoder(std::function<void(bool reasoning, const std::string& text)> on_text);
  ~ReplyDecoder();

  // Takes the data of a stream's next event.
  absl::Status TakeEvent(absl::string_view data);
  // Takes the body of a reply that was not streamed.
  absl::Status TakeWhole(absl::string_view body);

  // The tokens reported so far.
  const v1::Usage& usage() const;
  // Fails unless the reply is complete. `raw` is the body as it arrived.
  absl::StatusOr<Reply> Finish(std::string raw, absl::string_view media_type) const;

 private:
  struct Assembly;
  std::unique_ptr<Assembly> assembly_;
};

}  // namespace steadyhand::planner::anthropic
