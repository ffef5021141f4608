#pragma once

#include <utility>

#include <absl/status/statusor.h>
#include <grpcpp/support/status.h>

namespace steadyhand::rpc {

// A status's reason and retry delay travel as google.rpc.ErrorInfo and RetryInfo.
grpc::Status ToGrpc(const absl::Status& status);
absl::Status FromGrpc(const grpc::Status& status);

// Finishes a unary handler.
template <typename Response>
grpc::Status Reply(absl::StatusOr<Response> result, Response* response) {
  if (!result.ok()) return ToGrpc(result.status());
  *response = *std::move(result);
  return grpc::Status::OK;
}

}  // namespace steadyhand::rpc
