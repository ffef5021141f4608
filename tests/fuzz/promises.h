#pragma once

#include <utility>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "services/lib/json/json.h"

namespace google::protobuf {
class Message;
}

// Each of these throws if the promise is broken, which libFuzzer takes for a crash.
namespace steadyhand::fuzz {

void Require(bool holds, absl::string_view promise, absl::string_view seen = "");
void RequireSame(absl::string_view one, absl::string_view other, absl::string_view promise);
void RequireUtf8(absl::string_view text);
// Protobuf refuses to read a message with a text that is not UTF-8.
void RequireReadable(const google::protobuf::Message& message);

void RequireOk(const absl::Status& status);
template <typename T>
T RequireOk(absl::StatusOr<T> result) {
  RequireOk(result.status());
  return *std::move(result);
}

// Whether the input was accepted. A refusal must have a cause in UTF-8, and not be INTERNAL.
bool Accepted(const absl::Status& status);
template <typename T>
bool Accepted(const absl::StatusOr<T>& result) {
  return Accepted(result.status());
}

// The value of a JSON text, which has any type and depth.
Json RequireJson(absl::string_view text);

}  // namespace steadyhand::fuzz
