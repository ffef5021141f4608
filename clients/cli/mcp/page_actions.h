#pragma once

#include <string>
#include <vector>

#include "clients/cli/mcp/batch.h"

// The tool `browser`. Its actions are those of the command line, with their words in named fields.
namespace steadyhand::cli::mcp {

std::vector<std::string> PageActionNames(const v1::SessionSpec& spec);

// `viewport` is any screenshot of the whole viewport, if there has been one.
absl::StatusOr<Batch> ReadPageBatch(const Json& arguments, const v1::Frame& viewport);

}  // namespace steadyhand::cli::mcp
