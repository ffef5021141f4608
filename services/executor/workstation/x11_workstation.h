#pragma once

#include <memory>

#include "services/executor/host_client/host_client.h"
#include "services/executor/lease/workstation.h"

namespace steadyhand::executor {

// The host's programs, files and browser, with the X display that it names.
std::unique_ptr<Workstation> MakeX11Workstation(std::unique_ptr<HostClient> host);

}  // namespace steadyhand::executor
