#pragma once

#include "services/stand_in_model/provider/actions.h"

namespace steadyhand::stand_in::gemini {

// The predefined functions of the desktop environment.
Vocabulary DesktopVocabulary();

}  // namespace steadyhand::stand_in::gemini
