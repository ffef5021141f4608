#pragma once

#include <string>
#include <vector>

#include "services/executor/browser/tabs/tab.h"

namespace steadyhand::executor::browser {

// Stands between the tabs and the network: applies the URL policy to documents, and adds the
// session's headers and its URL token.
class Gate {
 public:
  Gate(cdp::Connection& connection, const Settings& settings)
      : connection_(connection), settings_(settings) {}

  // Makes the requests of a tab's or a frame's session come here.
  void Guard(const std::string& session);
  void Observe(const cdp::Event& event, Tab& tab);

  // Whether the policy allows the URL. If not, it is among the next that `TakeBlocked` returns.
  bool Admits(const std::string& url);
  // The first few URLs that were blocked since the last call, fit for a message.
  std::vector<std::string> TakeBlocked();

  // Whether the next document of the tab is asked for with the token. Only the server sees that, so
  // the token shows neither in the address bar nor in the history.
  void SendTokenWithNext(const Tab* tab);

 private:
  void Decide(const cdp::Event& paused, Tab& tab);
  std::string TokenPair() const;

  cdp::Connection& connection_;
  const Settings& settings_;
  std::vector<std::string> blocked_;
  // The frame whose next document gets the token.
  std::string token_frame_;
};

}  // namespace steadyhand::executor::browser
