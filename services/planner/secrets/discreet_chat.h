#pragma once

#include "services/lib/secrets/scrubber.h"
#include "services/planner/models/chat.h"

namespace steadyhand::planner {

// `Chat::Ask`, with no secret's value in the live text or the answer. A model can read one off the
// screen. A reply that held one is marked `scrubbed`, and has no content to go on from.
absl::StatusOr<Answer> AskDiscreetly(Chat& chat, const Question& question,
                                     const secrets::Scrubber& scrubber,
                                     const std::stop_token& stop);

}  // namespace steadyhand::planner
