#pragma once

#include <memory>

#include "services/stand_in_model/provider/responder.h"

namespace steadyhand::stand_in::openai {

// The Responses API, without stored responses.
std::unique_ptr<Responder> NewResponsesResponder(const Context& context);

}  // namespace steadyhand::stand_in::openai
