#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace steadyhand::testing {

// These end the test on an error, also from a helper function.
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}
template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

inline const absl::Status& StatusOf(const absl::Status& status) { return status; }
template <typename T>
const absl::Status& StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Matches a Status or StatusOr with that code, whose message contains `words`.
MATCHER_P2(IsError, code, words, "") {
  const absl::Status& status = StatusOf(arg);
  *result_listener << "the status is " << status;
  return status.code() == code && status.message().find(words) != absl::string_view::npos;
}

// Polls until `condition` holds. Returns false if it never did.
bool Eventually(absl::FunctionRef<bool()> condition, absl::Duration timeout = absl::Seconds(30));

}  // namespace steadyhand::testing
