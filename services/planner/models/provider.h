#pragma once

#include <functional>
#include <memory>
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
  // Returns the bytes of a picture or a reply that the conversation names.
  std::function<absl::StatusOr<std::string>(const v1::BlobRef&)> read_blob;
  // Gets the reply's words as they arrive.
  std::function<void(bool reasoning, const std::string& text)> on_text;
  absl::Duration timeout;
  // How many calls in a row have failed, which lengthens the pause after this one.
  int earlier_failures = 0;
};

struct Reply {
  // Its usage has tokens, but no price.
  v1::ModelReplied event;
  std::vector<wire::Blob> blobs;
};

using Answer = std::variant<Reply, v1::ModelCallFailed>;

// Asks about one conversation, again and again as it grows. It holds nothing but a cache, so a new
// one carries on where another stopped. Not thread-safe.
class Chat {
 public:
  virtual ~Chat() = default;
  // Makes one attempt. A failed or interrupted call is an answer; only `read_blob` causes errors.
  virtual absl::StatusOr<Answer> Ask(const Question& question, const std::stop_token& stop) = 0;
};

// A model API. Thread-safe.
class Provider {
 public:
  virtual ~Provider() = default;
  // The name of its wire format.
  virtual std::string dialect() const = 0;
  // FAILED_PRECONDITION if no call could succeed, as without a key.
  virtual absl::Status CheckUsable(const wire::ModelInfo& model) const = 0;
  virtual std::unique_ptr<Chat> NewChat() = 0;
};

}  // namespace steadyhand::planner
