#pragma once

#include <set>
#include <string>

#include <absl/strings/string_view.h>

// How tasks are taken apart for searching and grouping.
namespace steadyhand::recorder {

// Adds the runs of letters and digits in `text`, in lower case, until `words` has `most`. In a
// script that is written without spaces, each character is a word.
void AddWords(absl::string_view text, size_t most, std::set<std::string>& words);

// The start of a task on one line, with "#" for each word that holds a digit, so that the same work
// on other invoices or amounts reads the same.
std::string GoalPattern(absl::string_view task);

}  // namespace steadyhand::recorder
