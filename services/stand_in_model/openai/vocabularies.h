#pragma once

#include "services/stand_in_model/provider/actions.h"

namespace steadyhand::stand_in::openai {

// The actions of OpenAI's `computer` tool.
Vocabulary ComputerToolVocabulary();
// The actions of Qwen's `computer_use` function.
Vocabulary QwenVocabulary(Coordinates coordinates);

}  // namespace steadyhand::stand_in::openai
