#pragma once

#include <absl/status/status.h>

#include "services/desktop_host/folders.h"
#include "services/desktop_host/options.h"

namespace steadyhand::desktop_host {

// Takes on the desktop's user and answers one executor, until that hangs up or a signal ends the
// host. No program of the desktop is left when it returns. `in_namespaces` says that this is the
// first process after PreparePidNamespace.
absl::Status Serve(const Options& options, const Folders& folders, bool in_namespaces);

// Logs why the host cannot work, and leaves that as the answer to its executor's first request.
void ReportFailure(const Options& options, const absl::Status& failure);

}  // namespace steadyhand::desktop_host
