#pragma once

#include <cstddef>
#include <stop_token>
#include <string>

#include "services/executor/lease/batch_guards.h"
#include "services/executor/lease/file_transfer.h"
#include "services/executor/lease/workstation.h"
#include "steadyhand/internal/v1/executor.pb.h"

namespace steadyhand::executor {

// Runs batches on one prepared desktop, and remembers what one batch must tell the next.
// Not thread-safe.
class BatchRunner {
 public:
  static constexpr int kMaxActions = 256;
  // A batch whose pictures have reached this size goes no further.
  static constexpr size_t kMaxPictureBytes = size_t{32} << 20;

  explicit BatchRunner(Workstation& workstation)
      : workstation_(workstation), guards_(workstation) {}

  // Performs the actions in order until one is not done or a stop is requested. The rest are
  // SKIPPED. Once the desktop is lost, no batch performs anything.
  wire::BatchReport Run(const wire::PerformRequest& request, const std::stop_token& stop);

  // If that releases anything, the next input is refused: it may have counted on what was held.
  void ReleaseHeldInput();

 private:
  // Why the action must not begin, or nothing.
  std::string TakeObjection(const v1::Action& action, int batch_size, size_t picture_bytes);
  // Resolves the action at `index`, and performs it unless a guard refuses.
  Performed Attempt(const wire::PerformRequest& request, int index, FileTransfer& files,
                    const std::stop_token& stop);
  Performed Preview(const v1::Preview& preview, const wire::PerformRequest& request,
                    const ViewSettings& view, const std::stop_token& stop);
  Performed Perform(const v1::Action& action, const wire::PerformRequest& request,
                    FileTransfer& files, const ViewSettings& view, const std::stop_token& stop);
  void NoticeLoss();

  Workstation& workstation_;
  BatchGuards guards_;
  std::string desktop_lost_;
  bool held_input_dropped_ = false;
};

}  // namespace steadyhand::executor
