#pragma once

#include <algorithm>

#include "services/lib/json/json.h"

// What the browser says is outside input: a member that is missing or of another type reads as
// empty, 0 or false.
namespace steadyhand::cdp {

// Small enough for an int.
inline double NumberMember(const Json& object, const char* key) {
  const Json& member = Member(object, key);
  return member.is_number() ? std::clamp(member.get<double>(), -2e9, 2e9) : 0;
}

inline int IntMember(const Json& object, const char* key) {
  return static_cast<int>(NumberMember(object, key));
}

inline bool FlagMember(const Json& object, const char* key) {
  const Json& member = Member(object, key);
  return member.is_boolean() && member.get<bool>();
}

// Chromium's own have under 50 bytes. Many are kept, so a longer one is cut.
inline std::string IdMember(const Json& object, const char* key) {
  return TextMember(object, key).substr(0, 256);
}

// A string as it is, null as nothing, and anything else as JSON.
inline std::string AsText(const Json& value) {
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace steadyhand::cdp
