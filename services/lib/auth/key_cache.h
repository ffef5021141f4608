#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <semaphore>
#include <string>

#include <absl/base/thread_annotations.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "steadyhand/v1/keys.pb.h"

namespace steadyhand::auth {

// Finds a key by the SHA-256 of its secret. NOT_FOUND if there is none. Thread-safe.
using FindKey = std::function<absl::StatusOr<v1::ApiKey>(const std::string& sha256)>;

// Remembers keys briefly. That a key does not exist is not remembered, so a new one works at once.
// Thread-safe.
class KeyCache {
 public:
  struct Options {
    // Also the longest that a revoked key goes on working.
    absl::Duration lifetime = absl::Seconds(5);
    size_t capacity = 10'000;
    // How long a key that was never seen waits for its turn to be looked up.
    absl::Duration patience = absl::Seconds(2);
  };

  // Wrong keys must not take all of the database's connections from running sessions.
  static constexpr int kStrangersAtOnce = 4;

  KeyCache(FindKey find, const Options& options) : find_(std::move(find)), options_(options) {}

  // Never answers with what is older than the lifetime, not even while lookups fail.
  absl::StatusOr<v1::ApiKey> Find(const std::string& sha256);

 private:
  struct Entry {
    v1::ApiKey key;
    absl::Time fresh_until;
  };

  absl::StatusOr<v1::ApiKey> LookUp(const std::string& sha256);

  const FindKey find_;
  const Options options_;
  std::counting_semaphore<kStrangersAtOnce> strangers_{kStrangersAtOnce};
  std::mutex mutex_;
  std::map<std::string, Entry> entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace steadyhand::auth
