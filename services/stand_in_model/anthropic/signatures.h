#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/stand_in_model/anthropic/request.h"

// A signature holds all that is needed to check it, so it outlives the process that made it.
namespace steadyhand::stand_in::anthropic {

// What the next thinking block is bound to.
struct Binding {
  // Digests of the prompt without its thinking, and of the last thinking block that counts.
  std::string prefix;
  std::string previous;
  // A digest of the tools and the system prompt.
  std::string head;
  // The paths of the blocks that were dropped as stale.
  std::vector<std::string> dropped;
};

// Checks every signed block. Those that the request allows to be dropped lose their content.
absl::StatusOr<Binding> CheckSignatures(Request& request);

std::string Sign(const Binding& binding, absl::string_view thinking);

// For a compaction block that takes the place of the whole request.
std::string SignSummary(const Binding& binding, const Model& model, absl::string_view summary);

// The service's words for a block whose conversation has changed.
std::string StaleSignatureMessage(absl::string_view path);

}  // namespace steadyhand::stand_in::anthropic
