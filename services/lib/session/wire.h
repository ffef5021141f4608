#pragma once

#include "steadyhand/internal/v1/common.pb.h"

namespace steadyhand {

// The messages that only our services exchange.
namespace wire = internal::v1;

}  // namespace steadyhand
