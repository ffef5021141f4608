#include "services/planner/models/conversation.h"

#include <algorithm>

#include "services/lib/base/text.h"
#include "services/planner/models/model_table.h"

namespace steadyhand::planner {
namespace {

// Signed reasoning depends on these three, so they are part of the log's format.
constexpr size_t kPrunedTextBytes = 1000;
constexpr const char* kPictureRemoved = "[An old screenshot was removed to save space.]";
constexpr const char* kRestRemoved = "\n[The rest of this old result was removed to save space.]";

constexpr int kMostMessagesKept = 3;
// A generous guess at the tool declarations and the system prompt.
constexpr int64_t kPreambleTokens = 8000;
constexpr int64_t kBytesPerToken = 3;

struct Weight {
  int64_t bytes = 0;
  int64_t images = 0;
  int64_t tokens = kPreambleTokens;

  void AddText(int64_t size) {
    bytes += size;
    tokens += size / kBytesPerToken;
  }
  void AddParts(const google::protobuf::RepeatedPtrField<v1::Part>& parts) {
    for (const v1::Part& part : parts) {
      AddText(static_cast<int64_t>(part.text().size()));
      if (!part.has_image()) continue;
      bytes += part.image().image().size_bytes() * 4 / 3;
      images += 1;
      tokens += ImageTokens(part.image().size());
    }
  }
};

Weight Weigh(const std::vector<Turn>& turns) {
  Weight weight;
  for (const Turn& turn : turns) {
    if (const auto* message = std::get_if<v1::MessageAdded>(&turn.content)) {
      for (const v1::ToolResult& result : message->tool_results()) weight.AddParts(result.parts());
      weight.AddParts(message->parts());
    } else {
      weight.AddText(std::get<v1::BlobRef>(turn.content).size_bytes());
    }
  }
  return weight;
}

// The share of the tightest limit that is used. A quarter of the context is left for the reply.
double Load(const Weight& weight, const wire::ModelInfo& model) {
  return std::max(
      {static_cast<double>(weight.bytes) / static_cast<double>(model.max_request_bytes()),
       static_cast<double>(weight.images) / model.max_images(),
       static_cast<double>(weight.tokens) / (0.75 * model.context_tokens())});
}

// Returns whether anything was removed. The caller's own words never are.
bool Prune(std::vector<Turn>& turns, int64_t after, int64_t through) {
  bool removed = false;
  const auto prune = [&](v1::Part& part, bool shorten) {
    if (part.has_image()) {
      part.set_text(kPictureRemoved);
      removed = true;
    } else if (shorten && part.text().size() > 2 * kPrunedTextBytes) {
      part.set_text(Abbreviate(part.text(), kPrunedTextBytes) + kRestRemoved);
      removed = true;
    }
  };
  for (Turn& turn : turns) {
    auto* message = std::get_if<v1::MessageAdded>(&turn.content);
    if (message == nullptr || turn.sequence <= after || turn.sequence > through) continue;
    for (v1::ToolResult& result : *message->mutable_tool_results()) {
      for (v1::Part& part : *result.mutable_parts()) prune(part, true);
    }
    for (v1::Part& part : *message->mutable_parts()) prune(part, false);
  }
  return removed;
}

}  // namespace

void Apply(Conversation& conversation, const v1::Event& event) {
  if (event.has_message_added()) {
    conversation.turns.push_back({event.sequence(), event.message_added()});
  } else if (event.model_replied().has_content()) {
    const v1::ModelReplied& reply = event.model_replied();
    conversation.turns.push_back({event.sequence(), reply.content()});
    conversation.counted_tokens = PromptTokens(reply.usage()) + reply.usage().output_tokens();
  } else if (event.has_conversation_pruned()) {
    const v1::ConversationPruned& prune = event.conversation_pruned();
    Prune(conversation.turns, conversation.pruned_through, prune.through_sequence());
    conversation.pruned_through = std::max(conversation.pruned_through, prune.through_sequence());
    if (prune.drop_reasoning()) conversation.reasoning_dropped_before = event.sequence();
    conversation.counted_tokens = 0;
  }
}

bool IsOverBudget(const Conversation& conversation, const wire::ModelInfo& model) {
  Weight weight = Weigh(conversation.turns);
  weight.tokens = std::max(weight.tokens, conversation.counted_tokens);
  return Load(weight, model) > 1;
}

std::optional<v1::ConversationPruned> PlanPrune(const Conversation& conversation,
                                                const wire::ModelInfo& model) {
  std::vector<int64_t> messages;
  for (const Turn& turn : conversation.turns) {
    if (std::holds_alternative<v1::MessageAdded>(turn.content)) messages.push_back(turn.sequence);
  }
  for (int kept = kMostMessagesKept; kept >= 1; --kept) {
    if (std::ssize(messages) <= kept) continue;
    const int64_t through = messages[messages.size() - kept - 1];
    std::vector<Turn> trial = conversation.turns;
    if (!Prune(trial, conversation.pruned_through, through)) continue;
    if (kept > 1 && Load(Weigh(trial), model) > 0.5) continue;
    v1::ConversationPruned prune;
    prune.set_conversation(conversation.start.conversation());
    prune.set_through_sequence(through);
    prune.set_drop_reasoning(model.binds_reasoning());
    return prune;
  }
  return std::nullopt;
}

}  // namespace steadyhand::planner
