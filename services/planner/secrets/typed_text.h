#pragma once

#include <deque>
#include <string>
#include <vector>

#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/executor.pb.h"
#include "steadyhand/v1/turn.pb.h"

namespace steadyhand::planner {

bool HasTypedText(const v1::SendInputRequest& input);

// What a person types, which may be a password that nobody declared. It is held only here, between
// the inbox and the executor. A planner that takes over lacks it, and the executor then refuses the
// masked action, unless it has already typed it.
class TypedText {
 public:
  // Takes the text out of a person's input, which is then fit for the record.
  void Mask(v1::TurnRequested& turn);
  // Puts it back into the batch of that request.
  void Unmask(const std::string& request_id, wire::PerformRequest& request) const;
  // Drops the messages that could quote it.
  static void MaskReport(const std::vector<v1::Action>& actions, wire::BatchReport& report);
  void Forget() { turns_.clear(); }

 private:
  std::deque<v1::TurnRequested> turns_;
};

}  // namespace steadyhand::planner
