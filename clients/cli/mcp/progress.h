#pragma once

#include <string>

#include "steadyhand/v1/session.pb.h"

namespace steadyhand::cli::mcp {

// A few words for a client's status line.
std::string DescribeProgress(const v1::Session& session);

// The id of the wait that is open, or 0.
int64_t NewestWait(const v1::Session& session);

}  // namespace steadyhand::cli::mcp
