#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

namespace re2 {
class RE2;
}  // namespace re2

namespace steadyhand {

// Compiles the patterns that came together from outside, and bounds what they take in all. A dozen
// bytes of one can take a megabyte.
class PatternBudget {
 public:
  // INVALID_ARGUMENT, in words that can follow the pattern's name.
  absl::StatusOr<std::unique_ptr<re2::RE2>> Compile(const std::string& text);

 private:
  size_t bytes_ = 0;
  int64_t instructions_ = 0;
};

}  // namespace steadyhand
