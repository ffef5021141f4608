#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

// Words as people spell them, and the errors for those that fit nothing.
namespace steadyhand::config {

// Whether the two differ only in case, or as snake_case, camelCase and kebab-case do.
bool IsSameName(absl::string_view one, absl::string_view other);

// Says that `given` is no known `what`, and suggests the nearest of `known`, or lists them all.
// A `remark` follows the name in brackets.
absl::Status UnknownName(absl::string_view what, absl::string_view given,
                         const std::vector<std::string>& known, absl::string_view remark = "");

// Also takes yes, no, on and off, in any case.
absl::StatusOr<bool> ParseBool(absl::string_view text);

// "expected `what`, found `text`".
absl::Status Expected(absl::string_view what, absl::string_view text);

// How each of these errors shows a user's text: short, quoted, and with credentials masked.
std::string Shown(absl::string_view text);

}  // namespace steadyhand::config
