#pragma once

#include <map>
#include <string>
#include <vector>

#include "services/planner/models/provider.h"

namespace steadyhand::planner::anthropic {

// Writes Messages API requests for one conversation. Each turn is encoded once, so a step's cost
// does not grow with the pictures before it.
class RequestEncoder {
 public:
  // The body in pieces, which stay valid until the next call.
  absl::StatusOr<std::vector<absl::string_view>> Encode(const Question& question);

 private:
  struct EncodedTurn {
    // Whether it was encoded after a prune had touched it.
    bool reduced = false;
    std::string json;
  };

  absl::StatusOr<absl::string_view> EncodeTurn(const Question& question, const Turn& turn);

  std::string head_;
  std::map<int64_t, EncodedTurn> turns_;
};

}  // namespace steadyhand::planner::anthropic
