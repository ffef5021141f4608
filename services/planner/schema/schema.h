#pragma once

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

// JSON Schemas, which callers give for typed results and for the input of their tools.
namespace steadyhand::planner {

// INVALID_ARGUMENT, naming the place and the cause, unless `schema` describes an object, can be
// enforced in full, and is one that a model API takes as a tool's input.
absl::Status CheckSchema(absl::string_view schema);

// INVALID_ARGUMENT, in words that let a model mend it, unless `json` is an object that satisfies
// `schema`, which `CheckSchema` has accepted.
absl::Status CheckAgainstSchema(absl::string_view json, absl::string_view schema);

}  // namespace steadyhand::planner
