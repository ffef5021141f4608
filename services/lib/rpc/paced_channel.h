#pragma once

#include "services/lib/rpc/client.h"

namespace steadyhand::rpc {

// Like `Dial`, but a stream runs at most about one message ahead of its reader. Otherwise gRPC
// widens its window for as long as a stream lasts, and a slow reader's memory grows with that.
std::shared_ptr<grpc::Channel> DialPaced(const std::string& address,
                                         const Credentials& credentials);

}  // namespace steadyhand::rpc
