#pragma once

#include "services/executor/browser/page/page.h"
#include "steadyhand/v1/action.pb.h"

namespace steadyhand::executor::browser {

// Returns when the page has begun to arrive. PERMISSION_DENIED if the URL policy forbids its URL.
// The entry page gets the URL token unless `token_used`, which is then set.
absl::Status Navigate(Page& page, const v1::Navigate& navigate, bool& token_used);

// Gives a crashed tab an empty page, from which going back leads to the one that crashed.
absl::Status Revive(Page& page);

// Waits for the page that the tab has asked for, if any. One that is late is given up.
absl::Status AwaitArrival(Page& page);

// Waits until the requests that have begun during the action, in its tab and in those that it has
// opened, are over and no more follow.
absl::StatusOr<v1::Settling> Settle(Page& page);

}  // namespace steadyhand::executor::browser
