#pragma once

#include <filesystem>

#include "steadyhand/v1/action.pb.h"

namespace steadyhand::desktop_host {

// Performs one of the editor's four actions, or a GetFile, whose output is the whole file. Relative
// paths, and "~", start at `home`.
v1::ActionResult PerformFileAction(const v1::Action& action, const std::filesystem::path& home);

}  // namespace steadyhand::desktop_host
