#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include <grpcpp/impl/service_type.h>

#include "services/lib/auth/gate.h"
#include "services/planner/api/watching.h"
#include "services/planner/dispatch/surroundings.h"

// The gRPC faces of the planner. They only translate.
namespace steadyhand::planner {

// Waiting calls end at `shutdown`.
std::unique_ptr<grpc::Service> NewPlannerService(const Surroundings& surroundings, auth::Gate& gate,
                                                 Relays relays, std::stop_token shutdown);
std::unique_ptr<grpc::Service> NewRelayService(Newsroom& newsroom, std::stop_token shutdown);

}  // namespace steadyhand::planner
