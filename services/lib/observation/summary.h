#pragma once

#include <string>
#include <vector>

#include "services/lib/image/bitmap.h"
#include "services/lib/observation/phrases.h"

namespace steadyhand::observation {

// One paragraph on an observation's other fields, which is the same whenever they are. `phrases`
// is null if the words were not asked for.
std::string Summarise(const v1::Observation& observation, image::Size screen,
                      const std::vector<Phrase>* phrases);

}  // namespace steadyhand::observation
