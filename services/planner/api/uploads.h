#pragma once

#include <atomic>
#include <string>

#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>

#include "services/planner/journal/journal.h"
#include "steadyhand/v1/planner.pb.h"

namespace steadyhand::planner {

// `Planner.UploadFile`. It bounds the time and the memory that uploads take. Thread-safe.
class Uploads {
 public:
  explicit Uploads(Journal& journal) : journal_(journal) {}

  absl::StatusOr<v1::BlobRef> Receive(const std::string& tenant, grpc::ServerContext& context,
                                      grpc::ServerReader<v1::UploadFileRequest>& reader);

 private:
  Journal& journal_;
  std::atomic<int64_t> held_bytes_ = 0;
};

}  // namespace steadyhand::planner
