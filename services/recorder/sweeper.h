#pragma once

#include <stop_token>

#include "services/recorder/services.h"

namespace steadyhand::recorder {

// Applies retention and finishes deletions, until stopped. It rests for as long as each batch took,
// and looks again every few seconds, or when `sweep_wanted` rings.
void Sweep(const Backing& backing, const std::stop_token& stop);

}  // namespace steadyhand::recorder
