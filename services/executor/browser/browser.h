#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>

#include "services/executor/browser/tabs/link.h"
#include "services/executor/computer/computer.h"
#include "steadyhand/internal/v1/executor.pb.h"

namespace steadyhand::executor::browser {

// The absolute path of a file on the browser's machine.
using FindFile = std::function<absl::StatusOr<std::string>(const std::string& path,
                                                           const std::stop_token& stop)>;

// One session's browser, which starts on first use, and again after it has gone. Between calls a
// thread of its own keeps the pages going. Not thread-safe.
class Browser {
 public:
  struct Options {
    // Starts a browser, or reaches one.
    std::function<absl::StatusOr<Link>(const std::stop_token& stop)> connect;
    // Empty if there are no files.
    FindFile find_file;
    // For a session that names none.
    v1::Size viewport;
    // If given, is told the browser's id for the tab that each result shows.
    std::function<void(const std::string& target)> on_shown;
  };

  explicit Browser(Options options);
  ~Browser();

  void BeginBatch(const wire::PerformRequest& request);

  // Performs `action.browser()`, whose text may hold secrets' placeholders. Every result has the
  // browser's state and a picture, and none is UNKNOWN.
  Performed Perform(const v1::Action& action, const std::stop_token& stop);

  // A refusal with a fresh picture, if the page is no longer that on which the action was chosen.
  std::optional<Performed> RefuseIfStale(const v1::Action& action, const Basis& basis,
                                         const std::stop_token& stop);
  // Says that the session has sent input by other means, so that a change is its own doing.
  void NoteOtherInput();

  // Releases the buttons that actions have left down. Returns whether there were any.
  bool ReleaseHeldInput();

 private:
  class Driver;
  std::unique_ptr<Driver> driver_;
};

}  // namespace steadyhand::executor::browser
