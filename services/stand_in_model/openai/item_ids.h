#pragma once

#include <string>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>

#include "services/lib/base/crypto.h"

// The stand-in stores no response, so its ids say what it must know when an item comes back.
// An id is KIND_TAG_INDEX, in which all the items of one reply have the same tag.
namespace steadyhand::stand_in::openai {

inline constexpr absl::string_view kReasoningSeal = "reasoning";
// Ends the `call_id` of a call that had a safety check.
inline constexpr absl::string_view kCheckedCall = "_checked";

inline std::string NewTag(bool reasoned) { return (reasoned ? "reasoned" : "") + RandomHex(8); }

inline std::string ItemId(absl::string_view kind, absl::string_view tag, size_t index) {
  return absl::StrCat(kind, "_", tag, "_", index);
}

// The reasoning item that came before the item with this id. Empty if there was none.
inline std::string ReasoningIdOf(absl::string_view id) {
  const absl::string_view rest = id.substr(id.find('_') + 1);
  return absl::StartsWith(rest, "reasoned") ? ItemId("rs", rest.substr(0, rest.find('_')), 0) : "";
}

inline std::string SafetyCheckId(absl::string_view call_id) {
  return absl::StrCat("cu_sc_", call_id);
}

}  // namespace steadyhand::stand_in::openai
