#pragma once

#include <vector>

#include <CLI/CLI.hpp>

#include "clients/cli/records/filter.h"

namespace steadyhand::cli {

// --since, --until, --label and --model, by which totals are kept too.
std::vector<CLI::Option*> AddBasicFilterFlags(CLI::App& command, FilterFlags& filter);
// Those and all the others.
std::vector<CLI::Option*> AddFilterFlags(CLI::App& command, FilterFlags& filter);

}  // namespace steadyhand::cli
