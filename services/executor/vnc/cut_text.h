#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

// VNC's clipboard carries Latin-1, with a line feed alone at the end of a line.
namespace steadyhand::executor::vnc {

// FAILED_PRECONDITION for a text that would not arrive as it is.
absl::StatusOr<std::string> ToCutText(std::string_view utf8);
// RESOURCE_EXHAUSTED if it is absent for its length, or too long as UTF-8.
absl::StatusOr<std::string> FromCutText(const std::optional<std::string>& latin1);

}  // namespace steadyhand::executor::vnc
