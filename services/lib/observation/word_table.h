#pragma once

#include <vector>

#include <absl/strings/string_view.h>

#include "steadyhand/v1/observation.pb.h"

namespace steadyhand::observation {

// The words in Tesseract's TSV output for a picture that was enlarged `factor` times.
std::vector<v1::Word> ParseWordTable(absl::string_view table, int factor);

}  // namespace steadyhand::observation
