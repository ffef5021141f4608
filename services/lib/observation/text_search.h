#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "services/lib/observation/phrases.h"
#include "steadyhand/v1/input.pb.h"

namespace steadyhand::observation {

// INVALID_ARGUMENT for a target's text or match that no screen could satisfy.
absl::Status CheckTextTarget(const v1::Target& target);

// The middle of the target's text: whole words of one phrase, whatever their case and the
// punctuation around them. It never guesses. The error lists the nearest texts if there is no
// match, and the candidates if there are several.
absl::StatusOr<v1::Point> FindText(const std::vector<Phrase>& phrases, const v1::Target& target);

}  // namespace steadyhand::observation
