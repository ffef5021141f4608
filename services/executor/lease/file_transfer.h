#pragma once

#include <cstdint>
#include <stop_token>

#include "services/executor/lease/workstation.h"
#include "steadyhand/internal/v1/executor.pb.h"

namespace steadyhand::executor {

// Performs the PutFile and GetFile actions of one batch, whose request and report carry the bytes.
class FileTransfer {
 public:
  FileTransfer(const wire::PerformRequest& request, wire::BatchReport& report)
      : request_(request), report_(report) {}

  static bool Handles(const v1::Action& action) {
    return action.has_put_file() || action.has_get_file();
  }

  v1::ActionResult Perform(const v1::Action& action, Workstation& workstation,
                           const std::stop_token& stop);

 private:
  v1::ActionResult Put(const v1::PutFile& put, Workstation& workstation,
                       const std::stop_token& stop) const;
  v1::ActionResult Keep(std::string bytes);

  const wire::PerformRequest& request_;
  wire::BatchReport& report_;
  int64_t kept_bytes_ = 0;
};

}  // namespace steadyhand::executor
