#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/planner/models/conversation.h"

namespace steadyhand::planner {

struct Question {
  const wire::ModelInfo& model;
  const Conversation& conversation;
  v1::ModelSettings settings;
  // Asks for a summary of the conversation, and not for its next turn.
  bool summarizes = false;
  // Returns the bytes of a picture or a reply that the conversation names.
  std::function<absl::StatusOr<std::string>(const v1::BlobRef&)> read_blob;
  // Gets the reply's words as they arrive.
  std::function<void(bool reasoning, const std::string& text)> on_text;
  absl::Duration timeout;
  // How many calls in a row have failed, which lengthens the pause after this one.
  int earlier_failures = 0;
  // That of the last call, if it failed.
  int last_http_status = 0;
};

struct Answer {
  // Its usage has tokens, but no price.
  std::variant<v1::ModelReplied, v1::ModelCallFailed> event;
  // Those that it names.
  std::vector<wire::Blob> blobs;
};

// Asks about a session's conversations, again and again as they grow. It holds nothing but a cache,
// so a new one carries on where another stopped. Not thread-safe.
class Chat {
 public:
  virtual ~Chat() = default;
  // Makes one attempt. A failed or interrupted call is an answer; only `read_blob` causes errors.
  virtual absl::StatusOr<Answer> Ask(const Question& question, const std::stop_token& stop) = 0;
};

}  // namespace steadyhand::planner
