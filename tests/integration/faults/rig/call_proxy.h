#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/integration/faults/rig/network.h"

namespace steadyhand::testing {

// Takes the planners' calls to one gRPC service, and sends each call and answer through a network.
class CallProxy {
 public:
  struct Options {
    // Such as "steadyhand.internal.v1.Journal".
    std::string service;
    std::string listen;
    std::string target;
    Program* callee = nullptr;
    std::vector<Program*> callers;
  };

  CallProxy(Network& network, Options options);
  ~CallProxy();

 private:
  class Service;
  std::unique_ptr<Service> service_;
};

}  // namespace steadyhand::testing
