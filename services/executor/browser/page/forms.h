#pragma once

#include <string>
#include <vector>

#include "services/executor/browser/page/locator.h"

namespace steadyhand::executor::browser {

// Gives a field a value, and checks that it then has it.
absl::Status Fill(Page& page, Locator& locator, const v1::Fill& fill);

// Gives files, by their absolute paths, to a file field or to the chooser that `target` opens. File
// choosers must be intercepted meanwhile.
absl::Status Upload(Page& page, Locator& locator, const v1::Target& target,
                    const std::vector<std::string>& files);

}  // namespace steadyhand::executor::browser
