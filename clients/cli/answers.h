#pragma once

#include <string>

#include "steadyhand/v1/planner.pb.h"

// The services' answers as printable lines.
namespace steadyhand::cli {

std::string Format(const v1::Session& session);
std::string Format(const v1::CancelSessionsResponse& response);
std::string Format(const v1::Brake& brake);
std::string Format(const v1::ListBrakesResponse& response);
std::string Format(const v1::ListPoolsResponse& response);
std::string Format(const v1::Retention& retention);
std::string Format(const v1::RequestAnswer& answer);

}  // namespace steadyhand::cli
