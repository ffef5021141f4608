#pragma once

#include <string_view>

#include "services/lib/base/unique_fd.h"

namespace steadyhand::process {

// Holds `name`, of at most 107 bytes, against every process until the descriptor is closed. Invalid
// if it is taken. An abstract socket's name is a lock that needs no file and ends with its process.
UniqueFd LockName(std::string_view name);

}  // namespace steadyhand::process
