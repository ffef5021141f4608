#include "services/planner/loop/dialogue.h"

#include "services/lib/session/time.h"

namespace steadyhand::planner {

namespace {

constexpr int kMostRetriesOfASummary = 5;

}  // namespace

const v1::ModelReplied* Dialogue::ReplyEndingIn(v1::StopReason reason) const {
  return reply && reply->has_content() && reply->stop_reason() == reason ? &*reply : nullptr;
}

int ConversationOf(const v1::Event& event) {
  switch (event.kind_case()) {
    case v1::Event::kMessageAdded:
      return event.message_added().conversation();
    case v1::Event::kModelCallFailed:
      return event.model_call_failed().conversation();
    case v1::Event::kModelReplied:
      return event.model_replied().conversation();
    case v1::Event::kConversationPruned:
      return event.conversation_pruned().conversation();
    default:
      return 0;
  }
}

void ForgetFailures(Dialogue& dialogue) {
  dialogue.failure.reset();
  dialogue.failures_in_a_row = 0;
  dialogue.retry_time = absl::InfinitePast();
}

void Apply(Dialogue& dialogue, const v1::Event& event) {
  if (ConversationOf(event) != dialogue.conversation.start.conversation()) return;
  Apply(dialogue.conversation, event);
  const v1::ModelCallFailed& failed = event.model_call_failed();
  if (failed.call().summarizes() && (failed.fault() != v1::MODEL_FAULT_TRANSIENT ||
                                     dialogue.failures_in_a_row >= kMostRetriesOfASummary)) {
    dialogue.summary_failed = true;
  } else if (const v1::ModelReplied& reply = event.model_replied(); reply.call().summarizes()) {
    ForgetFailures(dialogue);
    dialogue.summary_failed =
        !reply.has_content() || reply.stop_reason() != v1::STOP_REASON_END_TURN;
    if (!dialogue.summary_failed) dialogue.summary = reply;
  } else if (event.has_model_call_failed()) {
    if (event.model_call_failed().fault() == v1::MODEL_FAULT_TRANSIENT &&
        !event.model_call_failed().has_retry_delay())
      return;
    dialogue.failure = event.model_call_failed();
    dialogue.failures_in_a_row += 1;
    dialogue.retry_time = FromProto(event.time()) + FromProto(dialogue.failure->retry_delay());
  } else if (event.has_model_replied()) {
    dialogue.reply = event.model_replied();
    ForgetFailures(dialogue);
    dialogue.fruitless_replies += 1;
    if (dialogue.reply->stop_reason() == v1::STOP_REASON_MAX_TOKENS) dialogue.cut_off_replies += 1;
  } else {
    dialogue.reply.reset();
    if (event.has_conversation_pruned()) {
      dialogue.failure.reset();
      dialogue.summary_failed = false;
    }
  }
}

}  // namespace steadyhand::planner
