#pragma once

#include <string>
#include <unordered_map>

#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

namespace steadyhand::stand_in {

// The digests of the prefixes that a service would have in its cache. Thread-safe.
class PrefixStore {
 public:
  // Whether there is a live entry, whose life then starts again.
  bool Renew(const std::string& key, absl::Time now);
  void Add(const std::string& key, absl::Time now, absl::Duration ttl);

 private:
  struct Entry {
    absl::Time used;
    absl::Duration ttl;
  };

  absl::Mutex mutex_;
  std::unordered_map<std::string, Entry> entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace steadyhand::stand_in
