#pragma once

#include <memory>

#include "services/stand_in_model/anthropic/platform.h"
#include "services/stand_in_model/provider/responder.h"

namespace steadyhand::stand_in::anthropic {

// The Messages API, on any of its platforms.
std::unique_ptr<Responder> NewResponder(const Context& context, const Address& address);

}  // namespace steadyhand::stand_in::anthropic
