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
// reasoning against everything before it. The one way to shrink it is a recorded prune.
struct Conversation {
  v1::ConversationStarted start;
  std::vector<Turn> turns;
  // Replies before this sequence number are sent without their reasoning.
  int64_t reasoning_dropped_before = 0;
  // Messages up to this sequence number have been pruned in `turns`.
  int64_t pruned_through = 0;
  // The provider's count of the last prompt and its reply. 0 after a prune.
  int64_t counted_tokens = 0;
};

void Apply(Conversation& conversation, const v1::Event& event);

// Whether the next request would come near one of the model's limits.
bool IsOverBudget(const Conversation& conversation, const wire::ModelInfo& model);

// A large prune, so that the next is far off: each one costs the prompt cache and the model's
// reasoning. Nothing if only the newest message has anything to lose.
std::optional<v1::ConversationPruned> PlanPrune(const Conversation& conversation,
                                                const wire::ModelInfo& model);

}  // namespace steadyhand::planner
