#pragma once

#include <string>

#include "services/recorder/store/ledger.h"
#include "steadyhand/v1/event.pb.h"
#include "steadyhand/v1/routine.pb.h"

namespace steadyhand::recorder {

// These two run in the caller's transaction. The first returns only the name and the new version.
absl::StatusOr<v1::Routine> StoreRoutine(sql::Connection& db, const std::string& tenant,
                                         v1::Routine routine);
// Makes the screenshots of a new session's routine a part of its own record.
absl::Status KeepRoutineFrames(sql::Connection& db, const std::string& tenant, int64_t session_id,
                               const v1::SessionCreated& created);

// The `Recorder` calls of the same names.
absl::StatusOr<v1::Routine> GetRoutine(sql::Connection& db, const std::string& tenant,
                                       const v1::GetRoutineRequest& request);
absl::StatusOr<v1::ListRoutinesResponse> ListRoutines(sql::Connection& db,
                                                      const std::string& tenant,
                                                      const v1::ListRoutinesRequest& request);
absl::StatusOr<v1::DeleteRoutineResponse> DeleteRoutine(sql::Connection& db, const Author& author,
                                                        const v1::DeleteRoutineRequest& request);

}  // namespace steadyhand::recorder
