#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

// Reading JSON that came from outside, without exceptions.
namespace steadyhand {

// Keeps the order of keys, on which prompt caching depends.
using Json = nlohmann::ordered_json;

// Replaces invalid UTF-8 and escapes of half a surrogate pair with U+FFFD. Models write them, and
// neither parsers nor the model API accept them.
std::string MendJson(absl::string_view text);

// Parses an object nested at most 100 deep.
absl::StatusOr<Json> ParseObject(absl::string_view text);

// These give null, "" or 0 for a member that is missing or of another type.
const Json& Member(const Json& object, const char* key);
std::string TextMember(const Json& object, const char* key);
int64_t CountMember(const Json& object, const char* key);
// Null unless `list` is an array with an item.
const Json& FirstItem(const Json& list);

}  // namespace steadyhand
