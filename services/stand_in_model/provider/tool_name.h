#pragma once

#include "services/stand_in_model/json/node.h"

namespace steadyhand::stand_in {

// The `name` of a tool, in the form that Anthropic and OpenAI both demand.
absl::string_view ReadToolName(const Node& tool);

}  // namespace steadyhand::stand_in
