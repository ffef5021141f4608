// A JSON Schema on the first line, and then a value.

#include "services/planner/schema/schema.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {

void FuzzSchemas(absl::string_view input) {
  const std::string schema = Take(input);
  if (!Accepted(planner::CheckSchema(schema))) return;
  const absl::Status verdict = planner::CheckAgainstSchema(input, schema);
  const absl::StatusOr<Json> value = ParseObject(input);
  Require(!Accepted(verdict) || value.ok(), "only an object passes");
  if (!value.ok()) return;
  Require(planner::CheckAgainstSchema(value->dump(1), schema).ok() == verdict.ok(),
          "the way that a value is written does not matter", verdict.message());

  // References would point elsewhere inside another schema.
  if (schema.find('$') != std::string::npos) return;
  const std::string opposite =
      Json({{"type", "object"}, {"not", RequireOk(ParseObject(schema))}}).dump();
  if (verdict.ok() && planner::CheckSchema(opposite).ok()) {
    Require(!planner::CheckAgainstSchema(input, opposite).ok(), "no value passes and fails");
  }
}

}  // namespace steadyhand::fuzz
