#pragma once

#include <string>

namespace steadyhand::local {

// Whether the gRPC health service at `address` says SERVING. Asks once.
bool IsServing(const std::string& address);

}  // namespace steadyhand::local
