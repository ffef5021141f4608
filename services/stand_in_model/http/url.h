#pragma once

#include <map>
#include <string>

#include <absl/strings/string_view.h>

namespace steadyhand::stand_in {

std::string PercentDecode(absl::string_view text);
// Encodes all but letters, digits, `-._~` and the characters in `kept`.
std::string PercentEncode(absl::string_view text, absl::string_view kept = "");
// The fields of a query or of a form's body.
std::map<std::string, std::string> ParseForm(absl::string_view text);

}  // namespace steadyhand::stand_in
