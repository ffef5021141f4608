#pragma once

#include <string>

#include <absl/strings/string_view.h>

namespace steadyhand {

// What no part of a URL needs escaped, beside letters and digits.
inline constexpr absl::string_view kUnreservedInUrls = "-._~";

// Writes all but letters, digits and the characters of `kept` as %XX.
std::string PercentEncodeAllBut(absl::string_view text, absl::string_view kept = kUnreservedInUrls);

}  // namespace steadyhand
