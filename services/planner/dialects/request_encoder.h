#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "services/planner/models/chat.h"

namespace steadyhand::planner {

class Dialect;

// A stretch of a request's body.
struct Piece {
  std::string bytes;
  // Set if `bytes` are the base64 of the picture with this digest.
  std::string picture_sha256;
};
using Pieces = std::vector<std::shared_ptr<const Piece>>;

struct EncodedRequest {
  std::vector<std::string> headers;
  Pieces body;
};

// Writes the requests of one conversation. Each turn and each picture is encoded once, so a step's
// cost does not grow with the pictures before it.
class RequestEncoder {
 public:
  absl::StatusOr<EncodedRequest> Encode(const Question& question);

 private:
  struct EncodedTurn {
    // Whether it was encoded after a prune had touched it.
    bool reduced = false;
    bool marked = false;
    Pieces pieces;
  };

  absl::StatusOr<const Pieces*> EncodeTurn(const Question& question, const Dialect& dialect,
                                           size_t index, bool marked);
  // Puts in the pictures for their marks.
  absl::StatusOr<Pieces> Expand(const Question& question, absl::string_view json);

  std::map<int64_t, EncodedTurn> turns_;
  // By digest, for as long as a turn holds them.
  std::map<std::string, std::weak_ptr<const Piece>> pictures_;
  // The provider's summary of the conversation before, with the comma after it.
  std::shared_ptr<const Piece> compaction_;
};

}  // namespace steadyhand::planner
