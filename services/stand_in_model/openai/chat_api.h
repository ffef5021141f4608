#pragma once

#include <memory>

#include "services/stand_in_model/provider/responder.h"

namespace steadyhand::stand_in::openai {

// Chat Completions, as llama.cpp or vLLM serve it for a Qwen model.
std::unique_ptr<Responder> NewChatResponder(const Context& context);

}  // namespace steadyhand::stand_in::openai
