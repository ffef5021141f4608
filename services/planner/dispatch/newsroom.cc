#include "services/planner/dispatch/newsroom.h"

#include <utility>

#include "services/planner/journal/session_key.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMaxPieces = 64;
constexpr size_t kMaxPieceBytes = 16 << 10;

// Joins pieces of one kind, and drops what does not fit.
void Buffer(std::vector<v1::LiveText>& pieces, const v1::LiveText& text) {
  if (!pieces.empty() && pieces.back().sequence() == text.sequence() &&
      pieces.back().reasoning() == text.reasoning() &&
      pieces.back().text().size() < kMaxPieceBytes) {
    pieces.back().mutable_text()->append(text.text());
  } else if (pieces.size() < kMaxPieces) {
    pieces.push_back(text);
  }
}

}  // namespace

Newsroom::Subscription::Subscription(Newsroom& newsroom, const wire::SessionKey& session)
    : newsroom_(newsroom) {
  const std::lock_guard lock(newsroom_.mutex_);
  place_ = newsroom_.subscriptions_.emplace(IdOf(session), this);
  const auto reply = newsroom_.in_progress_.find(place_->first);
  if (reply != newsroom_.in_progress_.end()) news_.text = reply->second;
  news_.log_changed = true;
  doorbell_.Ring();
}

Newsroom::Subscription::~Subscription() {
  const std::lock_guard lock(newsroom_.mutex_);
  newsroom_.subscriptions_.erase(place_);
}

Newsroom::News Newsroom::Subscription::Await(absl::Duration timeout, const std::stop_token& stop) {
  doorbell_.Await(timeout, stop);
  const std::lock_guard lock(newsroom_.mutex_);
  return std::exchange(news_, {});
}

void Newsroom::Subscription::Relay(const v1::LiveText& text) {
  const std::lock_guard lock(newsroom_.mutex_);
  Buffer(news_.text, text);
  doorbell_.Ring();
}

void Newsroom::AnnounceLog(const wire::SessionKey& session) {
  const std::lock_guard lock(mutex_);
  for (auto [entry, end] = subscriptions_.equal_range(IdOf(session)); entry != end; ++entry) {
    entry->second->news_.log_changed = true;
    entry->second->doorbell_.Ring();
  }
}

void Newsroom::AnnounceEveryLog() {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, subscription] : subscriptions_) {
    subscription->news_.log_changed = true;
    subscription->doorbell_.Ring();
  }
}

void Newsroom::AnnounceText(const wire::SessionKey& session, const v1::LiveText& text) {
  const std::string id = IdOf(session);
  const std::lock_guard lock(mutex_);
  Buffer(in_progress_[id], text);
  for (auto [entry, end] = subscriptions_.equal_range(id); entry != end; ++entry) {
    Buffer(entry->second->news_.text, text);
    entry->second->doorbell_.Ring();
  }
}

void Newsroom::ForgetText(const wire::SessionKey& session) {
  const std::lock_guard lock(mutex_);
  in_progress_.erase(IdOf(session));
}

}  // namespace steadyhand::planner
