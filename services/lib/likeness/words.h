#pragma once

#include <map>
#include <string>

#include <absl/strings/string_view.h>

namespace steadyhand::likeness {

// Replaces each key, the longest first, wherever it does not begin or end in the middle of a word
// or a number. What is put in is not searched again.
std::string ReplaceWords(absl::string_view text,
                         const std::map<std::string, std::string>& replacements);

// Whether that would find `words`, which is not empty.
bool HasWords(absl::string_view text, const std::string& words);

}  // namespace steadyhand::likeness
