#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <absl/status/statusor.h>

#include "steadyhand/v1/event.pb.h"

namespace steadyhand::cli {

// What a check needs of an archive. Nothing in it is trusted yet.
struct Contents {
  struct Event {
    std::string hash;
    // What it says of itself, if it can be parsed.
    int64_t sequence = 0;
    std::string previous_hash;
  };
  struct NamedBlob {
    int64_t first_event = INT64_MAX;
    bool only_image = true;
  };

  // By the number in the member's name.
  std::map<int64_t, Event> events;
  // The blobs that the events name, and the digests of the members of blobs/ by their names there.
  std::map<std::string, NamedBlob> named_blobs;
  std::map<std::string, std::string> blobs;
  // The digest of every other member.
  std::map<std::string, std::string> files;
  // The bytes of the manifest, the signatures, the ledger's entries and the events' digests.
  std::map<std::string, std::string> kept;
  v1::Event first_event;
  v1::Event last_event;
};

// Reads a tar file, plain or gzipped, once through and without writing anything. DATA_LOSS: it is
// damaged, exceeds a limit, or has a member that is repeated or no plain file.
absl::StatusOr<Contents> ReadContents(int file);

}  // namespace steadyhand::cli
