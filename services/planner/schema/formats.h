#pragma once

#include <string>

#include <absl/strings/string_view.h>

namespace steadyhand::planner {

// The values of "format" that are enforced, for a message.
std::string KnownFormats();
bool IsKnownFormat(absl::string_view format);
bool HasFormat(const std::string& text, absl::string_view format);

}  // namespace steadyhand::planner
