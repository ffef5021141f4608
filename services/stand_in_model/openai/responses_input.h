#pragma once

#include "services/stand_in_model/provider/prompt.h"

namespace steadyhand::stand_in::openai {

// Adds a request's `input` to `prompt`, and reports what the service would refuse through the node.
void ReadInput(const Node& input, bool has_computer, const ElidedBody& body, Prompt& prompt);

}  // namespace steadyhand::stand_in::openai
