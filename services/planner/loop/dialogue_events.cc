#include "services/planner/loop/dialogue_events.h"

#include <algorithm>
#include <utility>

#include "services/planner/loop/batch_events.h"

namespace steadyhand::planner {
namespace {

void NoteReply(State& state, Tenure& tenure, const v1::ModelReplied& reply) {
  tenure.fresh_look.reset();
  tenure.collected.clear();
  if (tenure.dialogue->summary) {
    state.progress.summary = reply.text();
    state.progress.recent_steps.clear();
  } else if (const std::string& words = reply.text().empty() ? reply.reasoning() : reply.text();
             reply.has_content() && !words.empty()) {
    state.progress.NoteStep("Noted: " + words);
  }
  if (reply.scrubbed()) {
    tenure.dialogue.reset();
    // A model that starts afresh might commit again.
    if (state.progress.MayHaveCommitted()) tenure.claim.emplace();
  } else if (tenure.dialogue->ReplyEndingIn(v1::STOP_REASON_END_TURN) != nullptr) {
    tenure.claim.emplace();
    state.progress.closing_words = reply.text();
  }
}

void NoteMessage(State& state, Tenure& tenure, const v1::MessageAdded& message) {
  // The pictures of results were noted with their batch, and one with a grid is no basis.
  for (const v1::Part& part : message.parts()) {
    if (part.has_image() && message.tool_results().empty()) Show(tenure, part.image());
  }
  if (message.goal() != 0) tenure.given_goal = message.goal();
  if (message.goal() != 0 && message.goal() != std::exchange(tenure.resumed_goal, 0)) {
    tenure.conduct = {};
    state.progress.value.clear();
  }
  if (tenure.batch) {
    for (int i = 0; i < message.tool_results_size(); ++i) {
      const v1::Call& call = tenure.batch->proposal.calls(i);
      if (call.has_result() && !message.tool_results(i).is_error())
        state.progress.value = call.result();
      if (call.approval().safety_checks().empty() || tenure.open_safety_checks.empty()) continue;
      state.progress.NoteStep("A call needed a confirmation, and got this instead: " +
                              message.tool_results(i).parts(0).text());
      // A provider goes on only from a check that is acknowledged.
      tenure.dialogue->outdated = true;
    }
  }
  // Every message carries all that the model has yet to be told.
  state.unread.clear();
  tenure.shell_restarted = false;
  tenure.overtaken = false;
  if (message.tool_results().empty()) tenure.screen_unseen = false;
  state.progress.attempt.mismatch.reset();
  tenure.batch.reset();
  tenure.claim.reset();
}

// A new conversation has heard none of the callers' messages.
void RepeatMessages(State& state) {
  std::erase_if(state.unread, [&](const std::string& text) {
    return std::ranges::find(state.messages, text) != state.messages.end();
  });
  state.unread.insert(state.unread.begin(), state.messages.begin(), state.messages.end());
}

}  // namespace

void ApplyToDialogues(State& state, Tenure& tenure, const v1::Event& event) {
  if (event.has_conversation_started()) {
    Dialogue started{.conversation = {.start = event.conversation_started()}};
    if (!event.conversation_started().verifies()) {
      const v1::HandoverKind handover = event.conversation_started().handover().kind();
      tenure.dialogue = std::move(started);
      tenure.resumed_goal = handover != v1::HANDOVER_KIND_UNSPECIFIED ? tenure.given_goal : 0;
      tenure.given_goal = 0;
      tenure.batch.reset();
      // A model that starts afresh might commit again.
      const bool afresh =
          std::exchange(tenure.resized, false) || handover != v1::HANDOVER_KIND_UNSPECIFIED;
      if (afresh && state.progress.MayHaveCommitted()) {
        tenure.claim.emplace();
      } else {
        RepeatMessages(state);
      }
    } else if (tenure.claim) {
      tenure.claim->verifier = std::move(started);
    }
  } else if (tenure.dialogue &&
             ConversationOf(event) == tenure.dialogue->conversation.start.conversation()) {
    Apply(*tenure.dialogue, event);
    if (event.has_model_replied()) NoteReply(state, tenure, event.model_replied());
    if (event.has_message_added()) NoteMessage(state, tenure, event.message_added());
  } else if (tenure.claim && tenure.claim->verifier) {
    Apply(*tenure.claim->verifier, event);
    if (event.model_replied().scrubbed()) tenure.claim->verifier.reset();
  }
}

void ChangeModel(State& state, Tenure& tenure, const v1::ModelChanged& change) {
  state.model = change.model();
  if (tenure.claim) tenure.claim->verifier.reset();
  if (!tenure.dialogue) return;
  ForgetFailures(*tenure.dialogue);
  tenure.dialogue->outdated = !change.keeps_conversation();
}

}  // namespace steadyhand::planner
