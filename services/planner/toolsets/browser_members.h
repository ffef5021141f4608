#pragma once

#include <span>

#include "services/planner/toolsets/action_writer.h"

namespace steadyhand::planner {

// One of the browser's tools. The first 31 are the members of Anthropic's toolset, and take the
// same input when they are offered as functions.
struct BrowserMember {
  absl::string_view name;
  absl::string_view description;
  // Members of a JSON Schema's `properties`, and the items of its `required`.
  std::string properties;
  absl::string_view required;
  // What `BrowserSettings.optional_actions` must hold for it, if anything.
  absl::string_view option;
  // Anthropic's toolset lacks it, so it is always a function.
  bool is_our_own = false;
};

std::span<const BrowserMember> BrowserMembers();
// Null for an unknown name.
const BrowserMember* FindBrowserMember(absl::string_view name);
// Whether its result is the list of tabs and nothing else.
bool IsTabMember(absl::string_view name);

// Errors are noted in `input`.
std::vector<v1::Action> ParseBrowserMember(absl::string_view name, ToolInput& input,
                                           const Space& space);

// The input of "read" that goes on where the reading `action` was cut, as JSON.
std::string InputToReadOn(const v1::BrowserAction& action, int64_t offset);

}  // namespace steadyhand::planner
