#pragma once

#include <memory>
#include <string>

namespace grpc {
class Service;
}  // namespace grpc

namespace steadyhand::rpc {

// Serves what the synchronous `service` does, but refuses a request that fails `CheckWireShape`
// before it is parsed. gRPC parses a request before any handler or interceptor sees it, and so
// before its key is checked. `full_name` is the service's in its proto.
std::unique_ptr<grpc::Service> Screened(std::unique_ptr<grpc::Service> service,
                                        const std::string& full_name);

}  // namespace steadyhand::rpc
