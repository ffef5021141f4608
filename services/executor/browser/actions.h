#pragma once

#include "services/executor/browser/browser.h"
#include "services/executor/browser/page/refs.h"

namespace steadyhand::executor::browser {

// What outlasts the runs of a session's browser.
struct Memory {
  Refs refs;
  bool token_used = false;
  int tab_count = 0;
};

// Fails if the session may not ask for this, or if it is invalid in a way that needs no page to
// tell.
absl::Status CheckAction(const v1::Action& action, const Settings& settings);

// Opens, switches or closes a tab if the action says so. Returns the tab that it is then about.
absl::StatusOr<std::shared_ptr<Tab>> ChooseTab(Tabs& tabs, const v1::BrowserAction& action,
                                               const std::stop_token& stop);

// Does the rest of the action, apart from settling and pictures. A reading goes into `result`.
absl::Status Act(Page& page, const v1::BrowserAction& action, Memory& memory,
                 const FindFile& find_file, v1::ActionResult& result);

}  // namespace steadyhand::executor::browser
