#include <iostream>

#include "tests/apps/access_check/checks.h"

namespace steadyhand::access_check {

void Tally::Expect(bool holds, const std::string& claim, const std::string& observed) {
  ++checks_;
  if (holds) return;
  ++failures_;
  std::cout << "FAILED: " << claim << ", but got " << observed << '\n';
}

}  // namespace steadyhand::access_check
