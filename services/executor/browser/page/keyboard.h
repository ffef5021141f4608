#pragma once

#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "services/executor/browser/page/dom_keys.h"
#include "services/executor/browser/page/page.h"
#include "steadyhand/v1/input.pb.h"

// Keys for whatever has the focus in a page. None stays down after a call.
namespace steadyhand::executor::browser {

// Calls `meanwhile` while the keys are down, with their bits for the protocol's `modifiers`.
absl::Status WithKeysDown(Page& page, const std::vector<DomKey>& keys,
                          absl::FunctionRef<absl::Status(int modifiers)> meanwhile);

absl::Status PressKeys(Page& page, const v1::PressKeys& press);

// Types a key for each character, and secrets' values for their placeholders.
absl::Status TypeText(Page& page, const v1::TypeText& typing);

// FAILED_PRECONDITION unless the secret may go into a document of `origin` in this page.
absl::Status CheckDestination(Page& page, const v1::Secret& secret, const std::string& origin);

}  // namespace steadyhand::executor::browser
