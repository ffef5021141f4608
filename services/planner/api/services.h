#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include <grpcpp/impl/service_type.h>

#include "services/planner/dispatch/surroundings.h"

// The gRPC faces of the planner. They only translate.
namespace steadyhand::planner {

// `own_address` is where other planners reach this one's Relay. Waiting calls end at `shutdown`.
std::unique_ptr<grpc::Service> NewPlannerService(const Surroundings& surroundings,
                                                 std::string own_address, std::stop_token shutdown);
std::unique_ptr<grpc::Service> NewRelayService(Newsroom& newsroom, std::stop_token shutdown);

}  // namespace steadyhand::planner
