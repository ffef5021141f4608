#pragma once

#include <string>

#include "clients/cli/recorders.h"
#include "steadyhand/v1/routine.pb.h"
#include "steadyhand/v1/session.pb.h"

// The commands that take up a session or a routine, as lines for a person.
namespace steadyhand::cli {

std::string HowToResolve(const std::string& session, const HistoryOptions& where);

// Empty unless the session can be resolved, retried, or saved as a repair.
std::string NextSteps(const v1::Session& session, const HistoryOptions& where);
// `id` is NAME or NAME@VERSION.
std::string HowToRun(const v1::Routine& routine, const std::string& id,
                     const HistoryOptions& where);
// Empty unless the model has finished a routine's work, and that is verified.
std::string HowToSaveRepair(const v1::Session& session, const HistoryOptions& where);

}  // namespace steadyhand::cli
