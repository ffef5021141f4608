#pragma once

#include <cstdint>

#include <absl/status/status.h>
#include <absl/time/time.h>
#include <google/protobuf/duration.pb.h>

#include "services/lib/patterns/pattern_budget.h"

namespace steadyhand::planner {

// Fills in defaults and checks ranges, field after field, and keeps the first error.
class Resolver {
 public:
  // `value`, or `fallback` if it is 0. It must lie in 1..most.
  template <typename Integer>
  Integer Count(absl::string_view field, Integer value, int64_t fallback, int64_t most) {
    CheckRange(field, value, most);
    return value == 0 ? static_cast<Integer>(fallback) : value;
  }
  // Likewise, in place.
  void Span(absl::string_view field, google::protobuf::Duration& value, absl::Duration fallback,
            absl::Duration most);
  // For a duration whose zero means zero.
  void CheckSpan(absl::string_view field, const google::protobuf::Duration& value,
                 absl::Duration most);
  // For a list or a map, and for a text.
  void CheckEntries(absl::string_view field, size_t entries, size_t most);
  void CheckBytes(absl::string_view field, size_t bytes, size_t most);
  void CheckPattern(absl::string_view field, const std::string& pattern);
  void Require(bool holds, absl::string_view otherwise);
  void Require(const absl::Status& status) { status_.Update(status); }

  const absl::Status& status() const { return status_; }

 private:
  void CheckRange(absl::string_view field, int64_t value, int64_t most);

  absl::Status status_;
  PatternBudget patterns_;
};

}  // namespace steadyhand::planner
