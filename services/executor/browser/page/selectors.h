#pragma once

#include <string>

#include "services/executor/browser/page/refs.h"

namespace steadyhand::executor::browser {

// The element that a selector names now, in any frame or open shadow tree. `match` is as in
// `Target`. NOT_FOUND if it is not there, and INVALID_ARGUMENT with the candidates if it is not
// clear which is meant.
absl::StatusOr<Element> Select(Page& page, Refs& refs, const std::string& selector, int match);

}  // namespace steadyhand::executor::browser
