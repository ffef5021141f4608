#pragma once

#include <absl/status/statusor.h>

#include "services/planner/settings/settings.h"
#include "steadyhand/v1/session.pb.h"

namespace steadyhand::planner {

// Checks a caller's spec and fills in every default, so that what is recorded does not depend on
// the configuration of whichever planner runs it. Errors name the field.
absl::StatusOr<v1::SessionSpec> ResolveSpec(v1::SessionSpec spec, const Settings& settings,
                                            const std::string& tenant);

absl::Status CheckLabels(const google::protobuf::Map<std::string, std::string>& labels);

}  // namespace steadyhand::planner
