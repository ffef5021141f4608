#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/planner/journal/journal.h"
#include "steadyhand/v1/event.pb.h"
#include "tests/bench/load/load.h"

namespace steadyhand::bench {

// Makes the appends of one session, as a planner does for a model that clicks once a step.
class StepWriter {
 public:
  // Creates and claims the session.
  static absl::StatusOr<StepWriter> Start(planner::Journal& journal, const std::string& name,
                                          absl::Time created, Blobs blobs);

  // A step is two appends: the model's reply with the intent, and then the results.
  void AddIntent();
  void AddResults();
  void AddRefusal();
  void AddEnd();

  // What has been added since the last call.
  wire::AppendRequest Take();

 private:
  explicit StepWriter(Blobs blobs) : blobs_(blobs) {}

  void Add(v1::Event& event);
  // Bytes that no other blob has, and that do not compress.
  v1::BlobRef AddBlob(size_t size, absl::string_view media_type);

  Blobs blobs_;
  wire::Claim claim_;
  int64_t sequence_ = 0;
  int step_ = 0;
  std::string last_hash_;
  wire::AppendRequest pending_;
};

}  // namespace steadyhand::bench
