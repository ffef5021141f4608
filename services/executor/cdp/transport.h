#pragma once

#include <memory>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "services/lib/base/unique_fd.h"

namespace steadyhand::cdp {

// Carries messages of the Chrome DevTools Protocol to and from one browser.
class Transport {
 public:
  virtual ~Transport() = default;

  // A stream socket on which the browser's messages arrive, each followed by a null byte.
  virtual int incoming() const = 0;
  // Gives up after some seconds. After an error the transport is of no more use.
  virtual absl::Status Send(absl::string_view message) = 0;
};

// For a browser that has the other end of `socket` as its --remote-debugging-pipe.
std::unique_ptr<Transport> OverPipe(UniqueFd socket);

}  // namespace steadyhand::cdp
