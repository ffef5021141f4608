#include <iostream>

#include "clients/cli/creation.h"
#include "clients/cli/drive.h"
#include "clients/cli/files.h"
#include "clients/cli/interrupts.h"
#include "clients/cli/terminal.h"

namespace steadyhand::cli {

absl::Status OpenSession(const OpenOptions& options) {
  ASSIGN_OR_RETURN(v1::SessionSpec spec, ReadSpec(options.spec));
  if (spec.mode() == v1::MODE_UNSPECIFIED) {
    spec.set_mode(options.predict ? v1::MODE_PREDICT : v1::MODE_DIRECT);
  }
  if (spec.mode() == v1::MODE_AUTONOMOUS) {
    return absl::InvalidArgumentError("the spec's mode is autonomous, which is for `run`");
  }
  if (options.predict && spec.mode() != v1::MODE_PREDICT) {
    return absl::InvalidArgumentError("--predict contradicts the spec's mode");
  }
  const Interrupts interrupts;
  ASSIGN_OR_RETURN(const Target target, options.location.FindPlanner());
  const Planner planner(target);
  RETURN_IF_ERROR(UploadInputs(planner, options.spec.inputs, interrupts.first()));
  ASSIGN_OR_RETURN(
      const v1::Session session,
      CreateSession(planner, spec, RequestIdOr(options.request_id), interrupts.first()));
  if (options.json) return PrintJson(session);
  std::cout << Printable(session.name()) << '\n';
  return absl::OkStatus();
}

}  // namespace steadyhand::cli
