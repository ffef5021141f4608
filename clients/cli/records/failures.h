#pragma once

#include "clients/cli/records/filter.h"
#include "clients/cli/records/list_printer.h"

namespace steadyhand::cli {

inline constexpr int kMostFailuresGrouped = 50'000;

// `steadyhand failures`, for the newest `limit` sessions, or with 0 for the recorder's default.
absl::Status ListFailures(const ListOptions& options, const FilterFlags& flags, int limit);

}  // namespace steadyhand::cli
