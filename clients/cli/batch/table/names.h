#pragma once

#include <string>
#include <string_view>

namespace steadyhand::cli::table {

// Equal for two spellings of a column's name: case, spaces and punctuation do not count.
std::u32string FoldName(std::string_view name);

// For a message: in quotes, and cut short if it is long.
std::string Shown(std::string_view text);

}  // namespace steadyhand::cli::table
