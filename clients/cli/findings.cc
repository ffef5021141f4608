#include "clients/cli/findings.h"

#include <iostream>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "clients/cli/terminal.h"
#include "services/lib/base/text.h"

namespace steadyhand::cli {

void Findings::Fine(absl::string_view fact) { Print("ok", fact, ""); }

void Findings::Warn(absl::string_view fact, absl::string_view remedy) {
  Print("warning", fact, remedy);
}

void Findings::Problem(absl::string_view fact, absl::string_view remedy) {
  ++problems_;
  Print("PROBLEM", fact, remedy);
}

void Findings::Print(absl::string_view verdict, absl::string_view fact,
                     absl::string_view remedy) const {
  constexpr size_t kLongestFinding = 1000;
  if (json_) {
    std::cout << Printable(absl::StrCat(R"({"verdict":)", Quote(absl::AsciiStrToLower(verdict)),
                                        R"(,"fact":)", Quote(fact), R"(,"remedy":)", Quote(remedy),
                                        "}\n"));
  } else {
    std::cout << absl::StrFormat("%-9s%s\n", verdict, OneLine(fact, kLongestFinding));
    if (!remedy.empty())
      std::cout << absl::StrFormat("%9s%s\n", "", OneLine(remedy, kLongestFinding));
  }
  std::cout.flush();
}

}  // namespace steadyhand::cli
