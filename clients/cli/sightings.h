#pragma once

#include <string>

#include "steadyhand/v1/browser.pb.h"
#include "steadyhand/v1/observation.pb.h"

// What an action saw, in lines. Text from the screen or a page is quoted, and not yet printable.
namespace steadyhand::cli {

// Words are given by phrase, and cells only if they hold any.
std::string Describe(const v1::Observation& observation);
// The action's own tab comes first.
std::string Describe(const v1::BrowserState& browser);

}  // namespace steadyhand::cli
