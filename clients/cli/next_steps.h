#pragma once

#include <string>

#include "clients/cli/recorders.h"
#include "steadyhand/v1/session.pb.h"

// The commands that take up a session that did not succeed, as lines for a person.
namespace steadyhand::cli {

std::string HowToResolve(const std::string& session, const HistoryOptions& where);

// Empty unless the session can be resolved or retried.
std::string NextSteps(const v1::Session& session, const HistoryOptions& where);

}  // namespace steadyhand::cli
