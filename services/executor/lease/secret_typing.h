#pragma once

#include <stop_token>

#include "services/executor/lease/workstation.h"
#include "services/lib/secrets/placeholders.h"

namespace steadyhand::executor {

// `Workstation::Perform`, with the values typed for placeholders. A secret that is tied to a window
// is typed only if that has the focus once the text before it has been typed.
Performed PerformWithSecrets(Workstation& workstation, const v1::Action& action,
                             const secrets::Secrets& secrets, const ViewSettings& view,
                             const std::stop_token& stop);

// A title that shows a secret is recorded with its placeholder.
v1::Expect WithSecretsInTitle(v1::Expect expect, const secrets::Secrets& secrets);

}  // namespace steadyhand::executor
