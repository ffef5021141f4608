#pragma once

#include "services/stand_in_model/json/node.h"
#include "services/stand_in_model/script/player.h"

// All of a request but its contents. Each reports what the service would refuse through the node.
namespace steadyhand::stand_in::gemini {

// `tools` and `toolConfig`.
void ReadTools(const Node& root, Transcript& transcript);

// Returns whether the request asks to see thoughts.
bool ReadGenerationConfig(const Node& config);

}  // namespace steadyhand::stand_in::gemini
