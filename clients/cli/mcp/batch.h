#pragma once

#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "clients/cli/mcp/tool.h"
#include "services/planner/toolsets/scale.h"
#include "services/planner/toolsets/tool_input.h"
#include "steadyhand/v1/turn.pb.h"

// A tool's call as a call of `Act`. The model's points are in the pixels of a screenshot, which may
// be smaller than what it shows.
namespace steadyhand::cli::mcp {

struct Batch {
  v1::ActRequest request;
  // For each of the request's actions, what the model called it.
  std::vector<std::string> names;
};

planner::Axis Across(const v1::Frame& picture);
planner::Axis Down(const v1::Frame& picture);

// Reads the item of `actions` that has this name. Errors are noted in `input`.
using ItemReader =
    absl::FunctionRef<std::vector<v1::Action>(const std::string& name, planner::ToolInput& input)>;

// Reads `actions` and `note`.
absl::StatusOr<Batch> ReadItems(const Json& arguments, ItemReader read);

// A line for each action, with what it saw and printed. `screen` is any screenshot of the whole
// desktop, if there has been one.
std::string DescribeResults(const Batch& batch, const v1::ActResponse& response,
                            const v1::Frame& screen);

}  // namespace steadyhand::cli::mcp
