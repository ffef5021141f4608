#pragma once

#include <string>
#include <vector>

#include "clients/cli/mcp/batch.h"

// The tools `act` and `observe`. The actions are those that the planner's own models use, and more.
namespace steadyhand::cli::mcp {

std::vector<std::string> ActionNames(const v1::SessionSpec& spec);

// `screen` is any screenshot of the whole desktop.
absl::StatusOr<Batch> ReadBatch(Json arguments, const v1::Frame& screen);

absl::StatusOr<Batch> ReadObservation(const Json& arguments);

}  // namespace steadyhand::cli::mcp
