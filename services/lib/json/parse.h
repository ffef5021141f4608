#pragma once

#include <absl/status/statusor.h>

#include "services/lib/json/json.h"

namespace steadyhand {

// Parses any JSON value, nested at most 100 deep and of at most 2,000,000 values, in time that
// grows only with its length. An error's message can follow "the text ". OUT_OF_RANGE: a limit.
absl::StatusOr<Json> ParseJson(absl::string_view text);

}  // namespace steadyhand
