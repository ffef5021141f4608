#include "services/lib/patterns/pattern_budget.h"

#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "services/lib/base/text.h"

namespace steadyhand {
namespace {

// RE2's own bound on memory does not cover its parser.
constexpr size_t kMaxBytesOfOne = 16 << 10;
constexpr int64_t kMaxMemoryOfOne = 1 << 20;
constexpr size_t kMaxBytesInAll = 128 << 10;
constexpr int64_t kMaxInstructionsInAll = 500'000;

absl::Status Exceeds(absl::string_view verb, int64_t found, absl::string_view unit, int64_t limit) {
  return absl::InvalidArgumentError(absl::StrCat(verb, found, unit, ", and the limit is ", limit));
}

}  // namespace

absl::StatusOr<std::unique_ptr<RE2>> PatternBudget::Compile(const std::string& text) {
  constexpr absl::string_view kInAll = "brings the patterns to ";
  if (text.size() > kMaxBytesOfOne) {
    return Exceeds("has ", std::ssize(text), " bytes", kMaxBytesOfOne);
  }
  bytes_ += text.size();
  if (bytes_ > kMaxBytesInAll) {
    return Exceeds(kInAll, static_cast<int64_t>(bytes_), " bytes", kMaxBytesInAll);
  }
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(kMaxMemoryOfOne);
  auto pattern = std::make_unique<RE2>(text, options);
  if (!pattern->ok()) {
    return absl::InvalidArgumentError("is not an RE2 pattern: " +
                                      Abbreviate(pattern->error(), 200));
  }
  instructions_ += pattern->ProgramSize();
  if (instructions_ <= kMaxInstructionsInAll) return pattern;
  return Exceeds(kInAll, instructions_, " instructions", kMaxInstructionsInAll);
}

}  // namespace steadyhand
