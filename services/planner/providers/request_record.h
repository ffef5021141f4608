#pragma once

#include <string>

#include "services/planner/dialects/request_encoder.h"

namespace steadyhand::planner {

// Writes one conversation's requests as the record keeps them: each as its difference from the one
// before, with pictures by their digests.
class RequestRecorder {
 public:
  // `recorded_sha256` names the conversation's newest request that is in the log.
  wire::Blob Store(const std::string& url, const EncodedRequest& request,
                   const std::string& recorded_sha256);

 private:
  Pieces last_;
  std::string last_sha256_;
  // How many stored requests must be read to restore the last.
  int depth_ = 0;
};

}  // namespace steadyhand::planner
