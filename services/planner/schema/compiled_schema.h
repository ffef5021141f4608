#pragma once

#include <map>
#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <re2/re2.h>

#include "services/lib/json/json.h"

namespace steadyhand::planner {

// A schema of draft 2020-12 in which every keyword is known and well formed.
//
// valijson is not used: it gives `pattern`, `patternProperties` and `format` to std::regex, which
// overflows the stack on long text, it skips unknown keywords, and its work cannot be bounded.
struct CompiledSchema {
  std::unique_ptr<const Json> root;
  // The root and every schema in it, by what a "$ref" to it says.
  std::map<std::string, const Json*> parts;
  std::map<std::string, std::unique_ptr<RE2>> patterns;
};

absl::StatusOr<CompiledSchema> CompileSchema(absl::string_view text);

// The JSON Pointer to the member `key` of what `pointer` names.
std::string PointerTo(absl::string_view pointer, absl::string_view key);

}  // namespace steadyhand::planner
