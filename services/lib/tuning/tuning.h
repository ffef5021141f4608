#pragma once

namespace steadyhand {

// Sets the allocator and the mutexes up for a service through which screenshots pass. Call it
// before any thread starts.
void TuneForScreenshots();

}  // namespace steadyhand
