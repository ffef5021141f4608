#include <iostream>

#include "clients/cli/drive.h"
#include "clients/cli/interrupts.h"
#include "clients/cli/outcomes.h"
#include "clients/cli/terminal.h"
#include "clients/cli/turn.h"
#include "services/lib/base/files.h"
#include "services/lib/session/file_limits.h"

namespace steadyhand::cli {

absl::StatusOr<ExitCode> Predict(const PredictOptions& options) {
  ASSIGN_OR_RETURN(std::string picture,
                   ReadFile(InputPath(options.screenshot), kMaxSessionFileBytes));
  v1::PredictRequest request;
  request.set_instruction(options.instruction);
  request.set_last_goal(options.last_goal);
  request.set_verify_only(options.verify_only);
  if (options.failed > 0) {
    request.mutable_failure()->set_index(options.failed - 1);
    request.mutable_failure()->set_message(options.failure);
  }
  const Interrupts interrupts;
  ASSIGN_OR_RETURN(const Turn turn, Turn::Begin(options.turn));
  RETURN_IF_ERROR(turn.Attach(std::move(picture), request, interrupts.first()));
  ASSIGN_OR_RETURN(const v1::PredictResponse response,
                   turn.Take(&Planner::Stub::Predict, std::move(request), interrupts.first()));
  if (options.turn.json) {
    RETURN_IF_ERROR(PrintJson(response));
  } else {
    std::cout << Format(response);
  }
  const bool good = response.status() == v1::PREDICT_STATUS_DONE ||
                    (response.status() == v1::PREDICT_STATUS_CONTINUE && !options.verify_only);
  return good ? ExitCode::kSucceeded : ExitCode::kFailed;
}

}  // namespace steadyhand::cli
