#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include <absl/functional/function_ref.h>

#include "services/executor/browser/tabs/tabs.h"

namespace steadyhand::executor::browser {

// UNAVAILABLE if the tab has crashed, and FAILED_PRECONDITION if it is closed or shows a dialog.
absl::Status ObstacleOf(const Tab& tab);

// A tab, for the length of one action. Every wait ends as soon as the tab cannot answer.
class Page {
 public:
  Page(Tabs& tabs, std::shared_ptr<Tab> tab, const Settings& settings, std::stop_token stop);
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;
  // Lets go of the page's objects that the action has named.
  ~Page();

  Tab& tab() const { return *tab_; }
  Tabs& tabs() const { return tabs_; }
  const Settings& settings() const { return settings_; }
  const std::stop_token& stop() const { return stop_; }

  // Whether the action has done anything to the page yet.
  bool touched() const { return touched_; }
  void Touch() { touched_ = true; }

  absl::Status Obstacle() const { return ObstacleOf(*tab_); }

  // `session` is the tab's, or that of one of its frames.
  absl::StatusOr<Json> Call(const std::string& session, const char* method, Json params,
                            absl::Duration timeout = cdp::kAnswerTimeout);
  // For a call that a navigation would leave unanswered: ABORTED as soon as one begins.
  absl::StatusOr<Json> CallWhileStaying(const char* method, Json params, absl::Duration timeout);
  // Sends input, and waits until the page has taken it. A dialog that it opens is no error, and
  // neither is the tab's closing.
  absl::Status Send(const char* method, Json params);
  // To the tab and each of its frames.
  void PostToAll(const char* method, const Json& params);

  // Returns whether `done` came to hold within `timeout`.
  absl::StatusOr<bool> Await(absl::FunctionRef<bool()> done, absl::Duration timeout);
  absl::Status Pause(absl::Duration duration);

 private:
  cdp::Patience PatienceFor(absl::Duration timeout) const;

  Tabs& tabs_;
  std::shared_ptr<Tab> tab_;
  const Settings& settings_;
  std::stop_token stop_;
  bool touched_ = false;
};

// The group of the page's objects that an action names.
inline constexpr char kObjectGroup[] = "action";

}  // namespace steadyhand::executor::browser
