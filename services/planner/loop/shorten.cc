#include "services/planner/loop/shorten.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"
#include "services/planner/loop/ending.h"
#include "services/planner/loop/messages.h"

namespace steadyhand::planner {
namespace {

// The rest is room for the step that passes it, since the request for a summary must fit too.
constexpr double kShortenAbove = 0.9;
constexpr size_t kMostSummaryBytes = 64 << 10;
// As bytes for each token of the context: about a tenth of it.
constexpr double kRecapShare = 0.3;

steps::Record PruneRecord(const PlannedPrune& prune) {
  steps::Record record;
  *record.event.mutable_conversation_pruned() = prune.event;
  return record;
}

// A new conversation would be no shorter than one without a reply.
bool CanHandOver(const Conversation& conversation) {
  return !conversation.start.verifies() && conversation.turns.size() >= 3;
}

std::string Recap(const Progress& progress, const wire::ModelInfo& model) {
  const auto room = static_cast<size_t>(kRecapShare * model.context_tokens());
  std::string summary = Abbreviate(progress.summary, room / 2);
  size_t size = summary.size();
  auto first = progress.recent_steps.end();
  while (first != progress.recent_steps.begin() && (size += first[-1].size()) <= room) --first;
  if (first == progress.recent_steps.end()) return summary;
  return absl::StrCat(summary, summary.empty() ? "" : "\n\n", "The last steps, oldest first:\n",
                      absl::StrJoin(first, progress.recent_steps.end(), "\n"));
}

}  // namespace

std::optional<Step> ShortenIfDue(const State& state, const Dialogue& dialogue,
                                 const ModelFacts& model, steps::Decide ask) {
  const Conversation& conversation = dialogue.conversation;
  const double load = LoadOf(conversation, model.info);
  if (load <= kShortenAbove || !state.tenure) return std::nullopt;
  const std::optional<PlannedPrune> prune = PlanPrune(conversation, model.info);
  // A paused turn must be the last of its request.
  if (!CanHandOver(conversation) || dialogue.ReplyEndingIn(v1::STOP_REASON_PAUSED) != nullptr) {
    return prune ? std::optional<Step>(PruneRecord(*prune)) : std::nullopt;
  }
  // A prune keeps every call that was made, where a summary might leave out the one that committed.
  const bool committing = state.progress.MayHaveCommitted();
  const bool compacts = model.info.compacts() && !dialogue.summary_failed && !committing;
  const double enough = committing ? kShortenAbove : kLoadAfterAPrune;
  if (prune && (load > 1 || (prune->load <= enough && !compacts))) return PruneRecord(*prune);
  if (dialogue.summary_failed || committing) return HandOver(state, *state.tenure, model);
  ask.summarizes = true;
  return ask;
}

Step MakeRoom(const State& state, const Dialogue& dialogue, const ModelFacts& model,
              absl::string_view why) {
  if (const auto prune = PlanPrune(dialogue.conversation, model.info)) return PruneRecord(*prune);
  if (state.tenure && CanHandOver(dialogue.conversation)) {
    return HandOver(state, *state.tenure, model);
  }
  return steps::Finish{Failed(v1::FAILURE_REASON_CONTEXT_EXHAUSTED,
                              absl::StrCat("nothing is left to shorten, and ", why))};
}

steps::Record HandOver(const State& state, const Tenure& tenure, const ModelFacts& model) {
  steps::Record record{Preamble(state, tenure, model)};
  v1::Handover& handover = *record.event.mutable_conversation_started()->mutable_handover();
  if (!tenure.dialogue || !tenure.dialogue->summary) {
    handover.set_kind(v1::HANDOVER_KIND_RECAP);
    handover.set_text(Recap(state.progress, model.info));
    return record;
  }
  const v1::ModelReplied& summary = *tenure.dialogue->summary;
  handover.set_kind(model.info.compacts() ? v1::HANDOVER_KIND_COMPACTION
                                          : v1::HANDOVER_KIND_SUMMARY);
  handover.set_text(Abbreviate(summary.text(), kMostSummaryBytes));
  if (model.info.compacts()) *handover.mutable_compaction() = summary.content();
  return record;
}

}  // namespace steadyhand::planner
