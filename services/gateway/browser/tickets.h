#pragma once

#include <deque>
#include <mutex>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

namespace steadyhand::gateway {

// Stand-ins for API keys that can go into a link: each works once, briefly, and only in this
// process. Thread-safe.
class Tickets {
 public:
  // Beyond this, a key's oldest ticket gives way.
  static constexpr int kMaxPerKey = 32;
  static constexpr size_t kMaxInAll = 4096;

  explicit Tickets(absl::Duration life) : life_(life) {}

  absl::StatusOr<std::string> Issue(const std::string& key);
  // Returns the key, and ends the ticket.
  absl::StatusOr<std::string> Redeem(const std::string& ticket);

 private:
  struct Entry {
    // So that the time a search takes says nothing of a ticket.
    std::string ticket_sha256;
    std::string key;
    absl::Time expiry;
  };

  void DropExpired();

  const absl::Duration life_;
  std::mutex mutex_;
  // Oldest first.
  std::deque<Entry> entries_;
};

}  // namespace steadyhand::gateway
