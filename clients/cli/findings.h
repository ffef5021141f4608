#pragma once

#include <absl/strings/string_view.h>

namespace steadyhand::cli {

// What `doctor` has to say, printed as it is found. A `remedy` may be empty.
class Findings {
 public:
  void Fine(absl::string_view fact);
  // Sessions can run in spite of it.
  void Warn(absl::string_view fact, absl::string_view remedy);
  void Problem(absl::string_view fact, absl::string_view remedy);

  int problems() const { return problems_; }

 private:
  int problems_ = 0;
};

}  // namespace steadyhand::cli
