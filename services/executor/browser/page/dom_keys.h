#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <google/protobuf/repeated_ptr_field.h>

namespace steadyhand::executor::browser {

// A key as a page sees it, on a US keyboard.
struct DomKey {
  // As in KeyboardEvent.
  std::string key;
  std::string code;
  int key_code = 0;
  // What it types, without and with Shift.
  std::string text;
  std::string shifted_text;
  bool needs_shift = false;
  // For a modifier, its bit in the protocol's `modifiers`.
  int modifier = 0;
};

inline constexpr int kShiftBit = 8;

// For names that `keys::ParseKey` accepts, at most 8.
absl::StatusOr<std::vector<DomKey>> ParseDomKeys(
    const google::protobuf::RepeatedPtrField<std::string>& names);

// INVALID_ARGUMENT for a control character other than a line feed or a tab.
absl::StatusOr<DomKey> KeyForCharacter(char32_t character);

}  // namespace steadyhand::executor::browser
