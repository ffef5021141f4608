#pragma once

#include "services/stand_in_model/anthropic/platform.h"
#include "services/stand_in_model/provider/failure.h"

namespace steadyhand::stand_in::anthropic {

// In the format of whoever would answer on that platform: the cloud's front end, or the model's.
ErrorReply DescribeError(const Failure& failure, Platform platform, absl::string_view request_id);

}  // namespace steadyhand::stand_in::anthropic
