#pragma once

#include <functional>
#include <memory>
#include <string>

#include "services/executor/cdp/transport.h"
#include "services/executor/desktop/view.h"

namespace steadyhand::executor::browser {

// A tab as a screen that can only be looked at, for the live view of a browser without a desktop.
// It shows the tab that `target` names at the time, and a blank of size `blank` while that is none.
std::unique_ptr<DesktopView> ViewOfPage(std::unique_ptr<cdp::Transport> transport,
                                        std::function<std::string()> target, image::Size blank);

}  // namespace steadyhand::executor::browser
