#pragma once

#include "services/stand_in_model/json/node.h"

// Google's APIs take a field's name in camelCase or in snake_case. Callers give the first.
namespace steadyhand::stand_in::gemini {

Node Field(const Node& message, absl::string_view name);
Node RequiredField(const Node& message, absl::string_view name);
void AllowFields(const Node& message, Words names);

}  // namespace steadyhand::stand_in::gemini
