#pragma once

#include <string>

namespace steadyhand {

// A variable of the environment, without a byte order mark or space at its ends, which a value that
// was made from a file keeps. Empty if it is not set.
std::string Variable(const std::string& name);

}  // namespace steadyhand
