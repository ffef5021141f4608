#include "services/planner/models/conversation.h"

#include <algorithm>
#include <span>

#include "services/lib/base/text.h"
#include "services/planner/models/dialect_traits.h"
#include "services/planner/models/model_table.h"

namespace steadyhand::planner {
namespace {

// Signed reasoning depends on these two, so they are part of the log's format.
constexpr size_t kPrunedTextBytes = 1000;

constexpr const char* kRestRemoved = "\n[The rest of this old result was removed to save space.]";

constexpr int kMostMessagesKept = 3;
// However small its turns are, a conversation's memory and time for each step stay bounded.
constexpr double kMostTurns = 1000;
// A generous guess at what a provider adds for its own computer tool.
constexpr int64_t kOwnToolTokens = 5000;
constexpr int64_t kBrowserToolsetTokens = 7000;
// The JSON around a turn, and around each of its parts.
constexpr int64_t kWrappingBytes = 150;
constexpr int64_t kBytesPerToken = 3;

struct Weight {
  int64_t bytes = 0;
  int64_t images = 0;
  int64_t tokens = 0;
  int64_t turns = 0;

  void AddText(int64_t size) {
    bytes += size;
    tokens += size / kBytesPerToken;
  }
  void AddParts(const google::protobuf::RepeatedPtrField<v1::Part>& parts) {
    for (const v1::Part& part : parts) {
      // Escapes take room too.
      const auto escaped = std::ranges::count_if(
          part.text(), [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; });
      bytes += kWrappingBytes + 5 * escaped;
      AddText(static_cast<int64_t>(part.text().size()));
      if (part.has_browser()) AddText(2 * static_cast<int64_t>(part.browser().ByteSizeLong()));
      if (!part.has_image()) continue;
      bytes += part.image().image().size_bytes() * 4 / 3;
      images += 1;
      tokens += ImageTokens(part.image().size());
    }
  }
};

Weight Weigh(std::span<const Turn> turns) {
  Weight weight{.bytes = kWrappingBytes * std::ssize(turns), .turns = std::ssize(turns)};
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

Weight Weigh(const v1::ConversationStarted& start, std::span<const Turn> turns) {
  Weight weight = Weigh(turns);
  weight.AddText(static_cast<int64_t>(start.ByteSizeLong()));
  const DialectTraits traits = TraitsOf(start.dialect());
  if (!start.computer_tool().empty() && traits.describes_the_computer) {
    weight.tokens += kOwnToolTokens;
  }
  if (std::ranges::any_of(start.tools(), [](const std::string& tool) {
        return tool.starts_with(R"({"type":"browser_toolset_)");
      })) {
    weight.tokens += kBrowserToolsetTokens;
  }
  if (!traits.pads_computer_results) return weight;
  for (const Turn& turn : turns) {
    const auto* message = std::get_if<v1::MessageAdded>(&turn.content);
    if (message == nullptr) continue;
    weight.images +=
        std::ranges::count_if(message->tool_results(), [](const v1::ToolResult& result) {
          return result.toolset() == "computer" &&
                 std::ranges::none_of(result.parts(), &v1::Part::has_image);
        });
  }
  return weight;
}

// A quarter of the context is left for the reply. The newest picture cannot be spared.
double Load(const Weight& weight, const wire::ModelInfo& model) {
  return std::max(
      {static_cast<double>(weight.bytes) / static_cast<double>(model.max_request_bytes()),
       static_cast<double>(weight.images - 1) / std::max(model.max_images() - 1.0, 0.5),
       static_cast<double>(weight.turns) / kMostTurns,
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
  const v1::ModelCall& call =
      event.has_model_replied() ? event.model_replied().call() : event.model_call_failed().call();
  if (call.has_request()) conversation.last_request_sha256 = call.request().sha256();
  if (event.has_message_added()) {
    conversation.turns.push_back({event.sequence(), event.message_added()});
  } else if (event.model_replied().has_content() && !call.summarizes()) {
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

PromptEstimate EstimatePrompt(const Conversation& conversation) {
  const std::vector<Turn>& turns = conversation.turns;
  if (conversation.counted_tokens == 0) {
    const int64_t tokens = Weigh(conversation.start, turns).tokens;
    return {tokens, tokens};
  }
  const auto after_reply = std::find_if(turns.rbegin(), turns.rend(), [](const Turn& turn) {
                             return std::holds_alternative<v1::BlobRef>(turn.content);
                           }).base();
  const int64_t added = Weigh({after_reply, turns.end()}).tokens;
  return {conversation.counted_tokens + added, added};
}

double LoadOf(const Conversation& conversation, const wire::ModelInfo& model) {
  Weight weight = Weigh(conversation.start, conversation.turns);
  // Some servers cut a prompt short in silence, and count what is left.
  weight.tokens = std::max(weight.tokens, EstimatePrompt(conversation).tokens);
  return Load(weight, model);
}

std::optional<PlannedPrune> PlanPrune(const Conversation& conversation,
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
    const double load = Load(Weigh(conversation.start, trial), model);
    if (kept > 1 && load > kLoadAfterAPrune) continue;
    v1::ConversationPruned prune;
    prune.set_conversation(conversation.start.conversation());
    prune.set_through_sequence(through);
    prune.set_drop_reasoning(model.binds_reasoning());
    return PlannedPrune{std::move(prune), load};
  }
  return std::nullopt;
}

}  // namespace steadyhand::planner
