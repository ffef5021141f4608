#pragma once

#include <string>

#include <absl/strings/string_view.h>

#include "services/lib/session/wire.h"

namespace steadyhand {

// Names `data` by its digest.
wire::Blob MakeBlob(std::string data, absl::string_view media_type);

}  // namespace steadyhand
