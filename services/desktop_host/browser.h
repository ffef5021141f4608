#pragma once

#include <filesystem>
#include <memory>

#include <absl/status/statusor.h>

#include "services/desktop_host/system/processes.h"
#include "services/lib/base/unique_fd.h"

namespace steadyhand::desktop_host {

// The Chromium that the executor drives, for one session.
class Browser {
 public:
  struct Started {
    // The other end is the browser's DevTools pipe.
    UniqueFd socket;
    std::filesystem::path downloads;
  };

  // Its profiles go into `folder`.
  Browser(Processes& processes, process::Environment environment, std::filesystem::path folder);

  bool installed() const;
  // Starts it with an empty profile, and kills the one before.
  absl::StatusOr<Started> Start();

 private:
  Processes& processes_;
  process::Environment environment_;
  std::filesystem::path folder_;
  std::shared_ptr<process::Child> running_;
  int starts_ = 0;
};

}  // namespace steadyhand::desktop_host
