#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "services/lib/json/json.h"
#include "services/planner/models/chat.h"

namespace steadyhand::planner {

// Assembles one reply. Every error means that it is unusable: a provider's own has the code
// that `ReadError` gives, and any other is UNAVAILABLE or INVALID_ARGUMENT.
class ReplyDecoder {
 public:
  struct Reply {
    // Without its blobs.
    v1::ModelReplied event;
    // What later requests repeat. Empty if the conversation cannot go on from this reply.
    std::string content;
  };

  explicit ReplyDecoder(const Question& question) : question_(question) {}
  virtual ~ReplyDecoder() = default;

  // Takes the data of a stream's next event.
  absl::Status TakeEvent(absl::string_view data);
  // Takes the body of a reply that was not streamed.
  absl::Status TakeWhole(absl::string_view body);

  // The tokens reported so far.
  const v1::Usage& usage() const { return usage_; }
  // Fails unless the reply is complete.
  absl::StatusOr<Reply> Finish();

 protected:
  virtual absl::Status OnEvent(const Json& event) = 0;
  virtual absl::Status OnWhole(const Json& body) = 0;
  virtual bool IsComplete() const = 0;
  // Fills in all that the model said and why it stopped, and returns the content.
  virtual absl::StatusOr<std::string> Assemble(v1::ModelReplied& event) = 0;

  const Question& question() const { return question_; }
  v1::Usage& mutable_usage() { return usage_; }
  // For providers whose prompt count includes what the cache served and took.
  void SetUsage(int64_t prompt, int64_t cache_read, int64_t cache_write, int64_t output);
  // Passes words on to the watchers.
  void Show(bool reasoning, const std::string& text) const;

 private:
  absl::StatusOr<Json> Read(absl::string_view text);

  const Question& question_;
  v1::Usage usage_;
  bool mended_ = false;
};

void AppendParagraph(std::string& text, const std::string& more);

}  // namespace steadyhand::planner
