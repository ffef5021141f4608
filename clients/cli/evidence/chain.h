#pragma once

#include <absl/status/status.h>

#include "clients/cli/evidence/contents.h"
#include "steadyhand/v1/ledger.pb.h"

namespace steadyhand::cli {

// OK if the events are exactly those that `seal` fixes. Otherwise it names the first that was
// changed, removed, moved or added.
//
// `exported` is events.sha256 if that is as it was signed, and else empty. It only helps to place
// damage that the seal has shown, and never makes an event pass.
absl::Status CheckChain(const Contents& contents, const v1::SessionSealed& seal,
                        absl::string_view exported);

}  // namespace steadyhand::cli
