#pragma once

#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

namespace steadyhand {

// One word of a shell's command line that stands for exactly `text`.
inline std::string ShellWord(absl::string_view text) {
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", R"('\'')"}}), "'");
}

}  // namespace steadyhand
