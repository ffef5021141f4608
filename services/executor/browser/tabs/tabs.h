#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "services/executor/browser/tabs/downloads.h"
#include "services/executor/browser/tabs/gate.h"
#include "services/executor/browser/tabs/link.h"
#include "services/executor/browser/tabs/tab.h"

namespace steadyhand::executor::browser {

// A session's tabs in one run of a browser. No tab or frame loads anything before it has been set
// up. Not thread-safe.
class Tabs {
 public:
  // More are closed as they open.
  static constexpr size_t kMaxTabs = 100;

  // `count` numbers the tabs, so that no id is used again in the browser's next run.
  Tabs(Link link, const Settings& settings, int& count);

  // Sets the cookies, and waits for the first tab.
  absl::Status Start(const std::stop_token& stop);

  cdp::Connection& connection() { return connection_; }
  Gate& gate() { return gate_; }
  Downloads& downloads() { return downloads_; }
  const std::vector<std::shared_ptr<Tab>>& all() const { return tabs_; }
  // Null if there is no tab.
  const std::shared_ptr<Tab>& active() const { return active_; }

  // One that shows a dialog, or null. That stops all tabs that share its process.
  const Tab* WithDialog() const;

  // The active tab for an empty `id`, which is opened if there is none.
  absl::StatusOr<std::shared_ptr<Tab>> Find(const std::string& id, const std::stop_token& stop);
  // Opens an empty tab as the active one.
  absl::StatusOr<std::shared_ptr<Tab>> Open(const std::stop_token& stop);
  absl::Status Close(const std::shared_ptr<Tab>& tab, const std::stop_token& stop);
  void Activate(std::shared_ptr<Tab> tab) { active_ = std::move(tab); }
  // Shows the tab in its window.
  void BringToFront(const Tab& tab);

  // Learns the tabs' URLs and titles. A browser that does not even answer this is given up.
  void Refresh(const std::stop_token& stop);
  // Where things stand for `tab`, which may be null, with the news since the last call.
  v1::BrowserState TakeState(const Tab* tab);

 private:
  absl::StatusOr<Json> Call(const char* method, Json params, const std::stop_token& stop);
  absl::Status SetCookies(const std::stop_token& stop);
  void Observe(const cdp::Event& event);
  void Attach(const cdp::Event& event);
  void Detach(const std::string& session);
  void SetUp(const std::string& session, bool is_tab);
  std::shared_ptr<Tab> OwnerOf(const std::string& session) const;

  const Settings& settings_;
  int& count_;
  bool shared_;
  cdp::Connection connection_;
  Gate gate_;
  Downloads downloads_;
  // Names the session's context, if it has one, in the browser's commands.
  Json scope_ = Json::object();
  std::vector<std::shared_ptr<Tab>> tabs_;
  std::shared_ptr<Tab> active_;
  std::string in_front_;
};

}  // namespace steadyhand::executor::browser
