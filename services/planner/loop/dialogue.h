#pragma once

#include <optional>

#include <absl/time/time.h>

#include "services/planner/models/conversation.h"

namespace steadyhand::planner {

// A conversation, with whose turn it is and what has gone wrong in it lately.
struct Dialogue {
  Conversation conversation;
  // The model's last reply, until something answers it.
  std::optional<v1::ModelReplied> reply;
  // The last call's failure, until a reply or a prune answers it.
  std::optional<v1::ModelCallFailed> failure;
  int failures_in_a_row = 0;
  absl::Time retry_time = absl::InfinitePast();
  // Replies since one last led to anything.
  int fruitless_replies = 0;
  int cut_off_replies = 0;
  // With this, the conversation is over and another takes its place.
  std::optional<v1::ModelReplied> summary;
  // Since the last prune, a call for a summary has given none.
  bool summary_failed = false;
  // The provider, or the model that has taken over, cannot go on with it.
  bool outdated = false;

  // The unanswered reply, if it has content and stopped for `reason`. Otherwise null.
  const v1::ModelReplied* ReplyEndingIn(v1::StopReason reason) const;
};

// The conversation that an event belongs to. 0: none.
int ConversationOf(const v1::Event& event);

void ForgetFailures(Dialogue& dialogue);

// Ignores the events of other conversations.
void Apply(Dialogue& dialogue, const v1::Event& event);

}  // namespace steadyhand::planner
