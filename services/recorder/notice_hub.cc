#include "services/recorder/notice_hub.h"

#include <utility>

namespace steadyhand::recorder {
namespace {

std::string TopicOf(const wire::SessionKey& key) { return key.name() + " " + key.tenant(); }

wire::Notice Everything() {
  wire::Notice notice;
  notice.set_everything(true);
  return notice;
}

}  // namespace

NoticeHub::Subscription::Subscription(NoticeHub& hub) : Subscription(hub, std::string()) {}

NoticeHub::Subscription::Subscription(NoticeHub& hub, const wire::SessionKey& session)
    : Subscription(hub, TopicOf(session)) {}

NoticeHub::Subscription::Subscription(NoticeHub& hub, const std::string& topic) : hub_(hub) {
  const std::lock_guard lock(hub_.mutex_);
  entry_ = hub_.subscriptions_.emplace(topic, this);
  Deliver(Everything());
}

NoticeHub::Subscription::~Subscription() {
  const std::lock_guard lock(hub_.mutex_);
  hub_.subscriptions_.erase(entry_);
}

absl::StatusOr<std::vector<wire::Notice>> NoticeHub::Subscription::Await(absl::Duration timeout) {
  doorbell_.Await(timeout);
  const std::lock_guard lock(hub_.mutex_);
  if (hub_.closed_) return absl::UnavailableError("the recorder is stopping");
  return std::exchange(pending_, {});
}

void NoticeHub::Subscription::Deliver(const wire::Notice& notice) {
  if (notice.everything() || pending_.size() >= kMaxPending) {
    pending_ = {Everything()};
  } else {
    pending_.push_back(notice);
  }
  doorbell_.Ring();
}

void NoticeHub::Publish(const wire::Notice& notice) {
  const std::lock_guard lock(mutex_);
  const auto deliver = [&](const std::string& topic) {
    for (auto [entry, end] = subscriptions_.equal_range(topic); entry != end; ++entry) {
      entry->second->Deliver(notice);
    }
  };
  deliver("");
  if (notice.has_log()) deliver(TopicOf(notice.log()));
}

void NoticeHub::PublishEverything() {
  const std::lock_guard lock(mutex_);
  for (const auto& [topic, subscription] : subscriptions_) subscription->Deliver(Everything());
}

void NoticeHub::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  for (const auto& [topic, subscription] : subscriptions_) subscription->doorbell_.Ring();
}

}  // namespace steadyhand::recorder
