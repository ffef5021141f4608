#pragma once

#include <string>
#include <vector>

#include "clients/cli/mcp/tool.h"
#include "steadyhand/v1/turn.pb.h"

// The actions of the tool `act`. They are those that the planner's own models use, and their
// points are in the pixels of a screenshot, which may be smaller than the screen.
namespace steadyhand::cli::mcp {

std::vector<std::string> ActionNames(const v1::SessionSpec& spec);

struct Batch {
  v1::ActRequest request;
  // For each of the request's actions, what the model called it.
  std::vector<std::string> names;
};

// `screen` is any screenshot of the whole desktop.
absl::StatusOr<Batch> ReadBatch(const Json& arguments, const v1::Frame& screen);

// A line for each action, with what it printed.
std::string DescribeResults(const Batch& batch, const v1::ActResponse& response,
                            const v1::Frame& screen);

}  // namespace steadyhand::cli::mcp
