#pragma once

#include "services/lib/secrets/scrubber.h"
#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/executor.pb.h"

namespace steadyhand::executor {

// Takes the values of the request's secrets, cookies, headers and URL token out of all the report's
// texts and files.
//
// The desktop host cuts long output and must not know the values, so a value can straddle a cut.
// Whatever could be such a part is replaced with "[...]".
void ScrubReport(const wire::PerformRequest& request, wire::BatchReport& report);

}  // namespace steadyhand::executor
