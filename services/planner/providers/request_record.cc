#include "services/planner/providers/request_record.h"

#include <algorithm>
#include <map>

#include "services/lib/session/blobs.h"
#include "services/lib/session/stored_request.h"
#include "steadyhand/internal/v1/stored_request.pb.h"

namespace steadyhand::planner {

wire::Blob RequestRecorder::Store(const std::string& url, const EncodedRequest& request,
                                  const std::string& recorded_sha256) {
  wire::StoredRequest stored;
  stored.set_url(url);
  stored.mutable_headers()->Add(request.headers.begin(), request.headers.end());
  if (last_sha256_ != recorded_sha256 || depth_ == kMostStoredRequestsInAChain) {
    last_.clear();
    depth_ = 0;
  }
  if (!last_.empty()) stored.set_base_sha256(last_sha256_);
  const auto [fresh, stale] = std::ranges::mismatch(
      request.body, last_,
      [](const auto& a, const auto& b) { return a == b || a->bytes == b->bytes; });
  stored.set_kept_pieces(static_cast<int>(stale - last_.begin()));
  std::map<const Piece*, int> places;
  for (auto piece = stale; piece != last_.end(); ++piece) {
    places[piece->get()] = static_cast<int>(piece - last_.begin());
  }
  for (auto piece = fresh; piece != request.body.end(); ++piece) {
    wire::StoredPiece& added = *stored.add_pieces();
    if (const auto place = places.find(piece->get()); place != places.end()) {
      added.set_base_piece(place->second);
    } else if ((*piece)->picture_sha256.empty()) {
      added.set_text((*piece)->bytes);
    } else {
      added.set_picture_sha256((*piece)->picture_sha256);
    }
  }
  wire::Blob blob = MakeBlob(stored.SerializeAsString(), kStoredRequestMediaType);
  last_ = request.body;
  last_sha256_ = blob.ref().sha256();
  depth_ += 1;
  return blob;
}

}  // namespace steadyhand::planner
