#pragma once

#include <iostream>
#include <string>
#include <vector>

#include "clients/cli/terminal.h"

namespace steadyhand::cli {

// What a check found wrong, in order. Only the first are kept.
class Problems {
 public:
  void Add(absl::string_view problem) {
    if (++count_ <= kMostShown) shown_.push_back(OneLine(problem, 600));
  }
  bool empty() const { return count_ == 0; }

  void Print(absl::string_view subject) const {
    std::cout << "NOT VERIFIED: " << Printable(subject) << '\n';
    for (const std::string& problem : shown_) std::cout << "  " << problem << '\n';
    if (count_ > kMostShown) std::cout << "  and " << FormatCount(count_ - kMostShown) << " more\n";
  }

 private:
  static constexpr int64_t kMostShown = 20;

  std::vector<std::string> shown_;
  int64_t count_ = 0;
};

}  // namespace steadyhand::cli
