#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/lib/base/wait.h"
#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/journal.pb.h"

namespace steadyhand::recorder {

// Hands the database's notices to the streams that wait for them. Thread-safe.
class NoticeHub {
 public:
  // A subscriber that falls this far behind gets `everything` instead.
  static constexpr size_t kMaxPending = 1024;

  // Receives notices while it lives. The first is `everything`.
  class Subscription {
   public:
    // To all notices.
    explicit Subscription(NoticeHub& hub);
    // To those of one session's log.
    Subscription(NoticeHub& hub, const wire::SessionKey& session);
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription();

    // Those that have come, which may be none by `timeout`. UNAVAILABLE once the hub is closed.
    absl::StatusOr<std::vector<wire::Notice>> Await(absl::Duration timeout);

   private:
    friend NoticeHub;
    Subscription(NoticeHub& hub, const std::string& topic);
    void Deliver(const wire::Notice& notice);

    NoticeHub& hub_;
    Doorbell doorbell_;
    // Guarded by the hub's mutex.
    std::vector<wire::Notice> pending_;
    std::multimap<std::string, Subscription*>::iterator entry_;
  };

  void Publish(const wire::Notice& notice);
  // Says that notices may have been missed.
  void PublishEverything();
  void Close();

 private:
  std::mutex mutex_;
  // By topic, which is empty for those that take all.
  std::multimap<std::string, Subscription*> subscriptions_;
  bool closed_ = false;
};

}  // namespace steadyhand::recorder
