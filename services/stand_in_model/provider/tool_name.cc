#include "services/stand_in_model/provider/tool_name.h"

#include <algorithm>

#include <absl/strings/ascii.h>

namespace steadyhand::stand_in {

absl::string_view ReadToolName(const Node& tool) {
  const absl::string_view name = tool.Required("name").String();
  const auto fits = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  if (name.empty() || name.size() > 64 || !std::ranges::all_of(name, fits)) {
    tool["name"].Fail("String should match pattern '^[a-zA-Z0-9_-]{1,64}$'");
  }
  return name;
}

}  // namespace steadyhand::stand_in
