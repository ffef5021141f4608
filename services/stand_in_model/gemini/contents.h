#pragma once

#include "services/stand_in_model/provider/prompt.h"

namespace steadyhand::stand_in::gemini {

inline constexpr absl::string_view kThoughtSeal = "thought";

// Adds `systemInstruction` and `contents` to `prompt`, and reports what the service would refuse
// through the node.
void ReadContents(const Node& root, const ElidedBody& body, Prompt& prompt);

}  // namespace steadyhand::stand_in::gemini
