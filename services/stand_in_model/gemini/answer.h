#pragma once

#include <string>
#include <vector>

#include "services/stand_in_model/provider/responder.h"

namespace steadyhand::stand_in::gemini {

struct Form {
  absl::string_view model;
  bool stream = false;
  bool shows_thoughts = false;
};

// A scripted reply in the form of `generateContent`. `calls` are the cue's, translated.
Rendering RenderAnswer(const Form& form, const InputUsage& input, const Cue& cue,
                       std::vector<Call> calls);

}  // namespace steadyhand::stand_in::gemini
