#include "services/gateway/browser/tickets.h"

#include <algorithm>

#include "services/gateway/http/errors.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::gateway {

absl::StatusOr<std::string> Tickets::Issue(const std::string& key) {
  const std::lock_guard lock(mutex_);
  DropExpired();
  if (std::ranges::count(entries_, key, &Entry::key) >= kMaxPerKey) {
    entries_.erase(std::ranges::find(entries_, key, &Entry::key));
  }
  if (entries_.size() >= kMaxInAll) return Busy("too many tickets are unused");
  std::string ticket = RandomHex(16);
  entries_.push_back({Sha256Hex(ticket), key, SteadyNow() + life_});
  return ticket;
}

absl::StatusOr<std::string> Tickets::Redeem(const std::string& ticket) {
  const std::lock_guard lock(mutex_);
  DropExpired();
  const auto entry = std::ranges::find(entries_, Sha256Hex(ticket), &Entry::ticket_sha256);
  if (entry == entries_.end()) {
    return WithReason(
        absl::UnauthenticatedError("this link has been used or has expired. Sign in with a key"),
        reasons::kTicketInvalid);
  }
  std::string key = std::move(entry->key);
  entries_.erase(entry);
  return key;
}

void Tickets::DropExpired() {
  while (!entries_.empty() && entries_.front().expiry <= SteadyNow()) entries_.pop_front();
}

}  // namespace steadyhand::gateway
