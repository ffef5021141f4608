#pragma once

#include <memory>
#include <string>

#include "services/stand_in_model/provider/responder.h"

namespace steadyhand::stand_in::gemini {

// `generateContent` or, with `stream`, `streamGenerateContent`.
std::unique_ptr<Responder> NewResponder(const Context& context, const std::string& model,
                                        bool stream);

}  // namespace steadyhand::stand_in::gemini
