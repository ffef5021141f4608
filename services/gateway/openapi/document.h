#pragma once

#include <string>

namespace steadyhand::gateway {

// The OpenAPI 3.1 description of every route, as JSON.
std::string OpenApiDocument(const std::string& version);

}  // namespace steadyhand::gateway
