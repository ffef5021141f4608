#pragma once

#include <functional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/planner/routines/precedent.h"
#include "steadyhand/v1/routine.pb.h"

namespace steadyhand::planner {

using BlobReader = std::function<absl::StatusOr<std::string>(const v1::BlobRef&)>;

// Works out from the screenshots what may differ at each step of a new routine. That has a step for
// each of `moves`, with its slots already in place. It holds three pictures at a time.
absl::Status MarkWhatMayDiffer(const std::vector<Move>& moves, const BlobReader& read_blob,
                               v1::Routine& routine);

}  // namespace steadyhand::planner
