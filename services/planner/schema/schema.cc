#include "services/planner/schema/schema.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/planner/schema/compiled_schema.h"
#include "services/planner/schema/validator.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMaxValueBytes = 256 << 10;

}  // namespace

absl::Status CheckSchema(absl::string_view schema) {
  ASSIGN_OR_RETURN(const CompiledSchema compiled, CompileSchema(schema));
  if (TextMember(*compiled.root, "type") != "object") {
    return absl::InvalidArgumentError(R"("#/type" must be "object")");
  }
  for (const char* keyword : {"allOf", "anyOf", "oneOf"}) {
    if (!compiled.root->contains(keyword)) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "\"#/", keyword, "\" is refused at the top level by model APIs. Put it in a property"));
  }
  return absl::OkStatus();
}

absl::Status CheckAgainstSchema(absl::string_view json, absl::string_view schema) {
  if (json.size() > kMaxValueBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the object must have at most ", kMaxValueBytes, " bytes, not ", json.size()));
  }
  ASSIGN_OR_RETURN(const CompiledSchema compiled, CompileSchema(schema));
  ASSIGN_OR_RETURN(const Json value, ParseObject(json));
  return Validate(value, compiled);
}

}  // namespace steadyhand::planner
