#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

namespace steadyhand::stand_in {

enum class KeySpelling : uint8_t { kOpenAi, kGemini, kPyAutoGui };

// The keys of a chord such as "ctrl+Page_Down", as another provider's model would name them.
std::vector<std::string> SpellKeys(absl::string_view chord, KeySpelling spelling);

}  // namespace steadyhand::stand_in
