#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/config.pb.h"
#include "steadyhand/v1/event.pb.h"

namespace steadyhand::planner {

// Our message, or the stored content of the model's reply.
struct Turn {
  int64_t sequence;
  std::variant<v1::MessageAdded, v1::BlobRef> content;
};

// What the model is shown. It is a function of the log and only grows, because models sign their
// reasoning against everything before it. It shrinks only by a recorded prune, or gives way to a
// new one that starts from its summary.
struct Conversation {
  v1::ConversationStarted start;
  std::vector<Turn> turns;
  // Replies before this sequence number are sent without their reasoning.
  int64_t reasoning_dropped_before = 0;
  // Messages up to this sequence number have been pruned in `turns`.
  int64_t pruned_through = 0;
  // The provider's count of the last prompt and its reply. 0 after a prune.
  int64_t counted_tokens = 0;
  // The digest of the newest stored request.
  std::string last_request_sha256;
};

// Signed reasoning depends on these words, so they are part of the log's format.
inline constexpr const char* kPictureRemoved = "[An old screenshot was removed to save space.]";

void Apply(Conversation& conversation, const v1::Event& event);

struct PromptEstimate {
  int64_t tokens = 0;
  // Those that the last request did not have.
  int64_t new_tokens = 0;
};
PromptEstimate EstimatePrompt(const Conversation& conversation);

// The share of the model's tightest limit that the next request would use.
double LoadOf(const Conversation& conversation, const wire::ModelInfo& model);

struct PlannedPrune {
  v1::ConversationPruned event;
  // What it leaves.
  double load = 0;
};

// A prune that leaves more would soon need another.
inline constexpr double kLoadAfterAPrune = 0.5;

// A large prune, so that the next is far off: each one costs the prompt cache and the model's
// reasoning. Nothing if only the newest message has anything to lose.
std::optional<PlannedPrune> PlanPrune(const Conversation& conversation,
                                      const wire::ModelInfo& model);

}  // namespace steadyhand::planner
