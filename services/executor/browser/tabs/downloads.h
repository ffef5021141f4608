#pragma once

#include <map>
#include <string>
#include <vector>

#include "services/executor/browser/tabs/gate.h"

namespace steadyhand::executor::browser {

// Follows a browser's downloads.
class Downloads {
 public:
  // With no `folder`, each download fails.
  Downloads(cdp::Connection& connection, const Settings& settings, Gate& gate, std::string folder)
      : connection_(connection), settings_(settings), gate_(gate), folder_(std::move(folder)) {}

  // Call once. `scope` has the `browserContextId`, if the session has a context of its own.
  void Enable(Json scope);
  void Observe(const cdp::Event& event);

  // Whether one that has begun since the last `TakeNews` still runs.
  bool busy() const;
  std::vector<v1::Download> TakeNews();

 private:
  struct Running {
    v1::Download download;
    std::string name;
    bool told = false;
  };

  void Begin(const std::string& guid, const Json& params);
  void Tell(const v1::Download& download);

  cdp::Connection& connection_;
  const Settings& settings_;
  Gate& gate_;
  std::string folder_;
  Json scope_;
  // By the browser's ids.
  std::map<std::string, Running> running_;
  std::vector<v1::Download> news_;
};

}  // namespace steadyhand::executor::browser
