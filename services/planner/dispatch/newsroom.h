#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "services/lib/base/wait.h"
#include "services/lib/session/wire.h"
#include "steadyhand/v1/planner.pb.h"

namespace steadyhand::planner {

// Tells this planner's watchers that a log has grown, and what its own sessions' models are
// writing. A slow watcher loses live text and delays nobody. Thread-safe.
class Newsroom {
 public:
  struct News {
    bool log_changed = false;
    std::vector<v1::LiveText> text;
  };

  // Receives one session's news for as long as it exists, starting with the reply in progress.
  class Subscription {
   public:
    Subscription(Newsroom& newsroom, const wire::SessionKey& session);
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription();

    // Empty if `timeout` passes first.
    News Await(absl::Duration timeout, const std::stop_token& stop);
    // Adds text that another planner has passed on.
    void Relay(const v1::LiveText& text);

   private:
    friend class Newsroom;

    Newsroom& newsroom_;
    std::multimap<std::string, Subscription*>::iterator place_;
    News news_;
    Doorbell doorbell_;
  };

  void AnnounceLog(const wire::SessionKey& session);
  // For when notices may have been missed.
  void AnnounceEveryLog();
  void AnnounceText(const wire::SessionKey& session, const v1::LiveText& text);
  // The reply in progress is over.
  void ForgetText(const wire::SessionKey& session);

 private:
  std::mutex mutex_;
  std::multimap<std::string, Subscription*> subscriptions_;
  std::map<std::string, std::vector<v1::LiveText>> in_progress_;
};

}  // namespace steadyhand::planner
