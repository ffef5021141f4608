#pragma once

#include <string>

#include "clients/cli/records/filter.h"
#include "clients/cli/records/list_printer.h"

namespace steadyhand::cli {

// `steadyhand totals`. `by` is "day", "model", "label:KEY", or empty for one total. Of the flags it
// takes the times, which it widens to whole days, the model and one label.
absl::Status ListTotals(const ListOptions& options, const FilterFlags& flags,
                        const std::string& by);

}  // namespace steadyhand::cli
