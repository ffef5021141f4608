#pragma once

#include <optional>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

namespace steadyhand {

// Reads a finite duration as people write one in a file or a flag: "250ms", "1h30m", "7d",
// "1.5 hours". Only "0" needs no unit. It may be negative.
std::optional<absl::Duration> DurationFromText(absl::string_view text);

}  // namespace steadyhand
