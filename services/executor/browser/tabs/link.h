#pragma once

#include <memory>
#include <string>

#include "services/executor/cdp/transport.h"

namespace steadyhand::executor::browser {

// The way to a running browser.
struct Link {
  std::unique_ptr<cdp::Transport> transport;
  // The folder for downloads. Empty: there are none.
  std::string downloads;
  // Others use the browser too, so the session gets a context of its own, which ends with the link.
  bool shared = false;
};

}  // namespace steadyhand::executor::browser
