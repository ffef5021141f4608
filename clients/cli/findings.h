#pragma once

#include <absl/strings/string_view.h>

namespace steadyhand::cli {

// What `doctor` has to say, printed as it is found. A `remedy` may be empty.
class Findings {
 public:
  // `json`: each is an object with "verdict", "fact" and "remedy".
  explicit Findings(bool json) : json_(json) {}

  void Fine(absl::string_view fact);
  // Sessions can run in spite of it.
  void Warn(absl::string_view fact, absl::string_view remedy);
  void Problem(absl::string_view fact, absl::string_view remedy);

  int problems() const { return problems_; }

 private:
  void Print(absl::string_view verdict, absl::string_view fact, absl::string_view remedy) const;

  bool json_;
  int problems_ = 0;
};

}  // namespace steadyhand::cli
