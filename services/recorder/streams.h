#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>

#include "services/recorder/services.h"
#include "steadyhand/v1/recorder.pb.h"

// The streaming calls of `Recorder`. None keeps a database connection while it writes, so a slow
// reader holds up nobody.
namespace steadyhand::recorder {

template <typename Item>
struct Stream {
  const Backing& backing;
  const grpc::ServerContext& context;
  auth::Pass& pass;
  grpc::ServerWriter<Item>& writer;
};

// `FollowEvents`, `GetBlob`, `ExportSession` and `GetModelExchange`.
absl::Status Send(const Stream<v1::Event>& stream, const v1::FollowEventsRequest& request);
absl::Status Send(const Stream<v1::BlobChunk>& stream, const v1::GetBlobRequest& request);
absl::Status Send(const Stream<v1::BlobChunk>& stream, const v1::ExportSessionRequest& request);
absl::Status Send(const Stream<v1::ModelExchangeChunk>& stream,
                  const v1::GetModelExchangeRequest& request);

}  // namespace steadyhand::recorder
