#pragma once

#include <memory>

#include <grpcpp/support/server_interceptor.h>

namespace steadyhand::rpc {

// Counts a server's errors and times its calls.
std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> NewCallMetrics();

}  // namespace steadyhand::rpc
