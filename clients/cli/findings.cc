#include "clients/cli/findings.h"

#include <iostream>

#include "clients/cli/terminal.h"

namespace steadyhand::cli {
namespace {

void PrintFinding(absl::string_view verdict, absl::string_view fact, absl::string_view remedy) {
  constexpr size_t kLongestLine = 1000;
  std::cout << verdict << OneLine(fact, kLongestLine) << '\n';
  if (!remedy.empty()) {
    std::cout << std::string(verdict.size(), ' ') << OneLine(remedy, kLongestLine) << '\n';
  }
  std::cout.flush();
}

}  // namespace

void Findings::Fine(absl::string_view fact) { PrintFinding("ok       ", fact, ""); }

void Findings::Warn(absl::string_view fact, absl::string_view remedy) {
  PrintFinding("warning  ", fact, remedy);
}

void Findings::Problem(absl::string_view fact, absl::string_view remedy) {
  ++problems_;
  PrintFinding("PROBLEM  ", fact, remedy);
}

}  // namespace steadyhand::cli
