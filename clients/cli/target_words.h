#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/strings/string_view.h>

#include "steadyhand/v1/action.pb.h"

namespace steadyhand::cli {

enum class Surface : uint8_t { kDesktop, kPage };

// "640,400" anywhere; "cell=B3" or "text=Save" on the desktop; "ref_7" or a selector on a page.
// "2:" in front picks the second match.
std::optional<v1::Target> ParseTarget(absl::string_view word, Surface surface);

// As `TargetsOf`, to be changed.
std::vector<v1::Target*> MutableTargets(v1::Action& action);

}  // namespace steadyhand::cli
