#pragma once

#include <optional>
#include <set>
#include <stop_token>
#include <vector>

#include <absl/status/status.h>

#include "services/executor/computer/computer.h"
#include "services/executor/screen/live_screen.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/refusal.h"
#include "steadyhand/internal/v1/executor.pb.h"

namespace steadyhand::executor {

// A desktop with its programs and files. Not thread-safe. Until Prepare has succeeded, nothing
// else is called.
class Workstation {
 public:
  virtual ~Workstation() = default;

  // Ends all that the last session left and makes a clean desktop. After an error, call it again.
  virtual absl::Status Prepare(const std::stop_token& stop) = 0;

  // Fails if the desktop is gone, which only Prepare mends.
  virtual absl::Status CheckAlive() = 0;

  virtual v1::Size screen_size() const = 0;
  virtual std::set<v1::Capability> capabilities() const = 0;
  // The browser's viewport that fits the desktop. Empty without a browser.
  virtual v1::Size viewport() const { return {}; }

  // For the desktop that was last prepared.
  virtual OpenView view_opener() const = 0;

  virtual absl::StatusOr<WindowNames> FocusedWindowNames() = 0;

  // Comes before a batch's actions. `request` is valid until they are over.
  virtual void BeginBatch(const wire::PerformRequest& /*request*/) {}

  // Performs an action of any kind. A stop request ends it within a second. The outcome is UNKNOWN
  // only if the desktop is gone.
  virtual Performed Perform(const v1::Action& action, const ViewSettings& view,
                            const std::stop_token& stop) = 0;

  // As those of `Computer`.
  virtual Resolution Resolve(const std::vector<v1::Action>& /*actions*/,
                             const ViewSettings& /*view*/, const std::stop_token& /*stop*/) {
    return Performed{NothingSent("There is no desktop here, and so no cells, texts or previews")};
  }
  virtual Performed Expect(const v1::Expect& /*expect*/, absl::string_view /*png*/,
                           const ViewSettings& /*view*/, const std::stop_token& /*stop*/) {
    return {MakeResult(v1::OUTCOME_REFUSED, "there is no desktop here")};
  }
  virtual std::optional<Performed> RefuseIfStale(const v1::Action& action, const Basis& basis,
                                                 const ViewSettings& view,
                                                 const std::stop_token& stop) = 0;
  virtual bool WatchScreen() = 0;
  virtual Hands hands() = 0;

  // Releases the keys and buttons that actions have left down. Returns whether there were any.
  virtual bool ReleaseHeldInput() = 0;
};

}  // namespace steadyhand::executor
