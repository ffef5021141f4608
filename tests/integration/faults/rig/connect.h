#pragma once

#include <memory>
#include <string>

#include "services/lib/rpc/client.h"

namespace steadyhand::testing {

// The rig's services speak plaintext on loopback, so that proxies can read their calls.
inline std::shared_ptr<grpc::Channel> Connect(const std::string& address) {
  return rpc::Dial(address);
}

}  // namespace steadyhand::testing
