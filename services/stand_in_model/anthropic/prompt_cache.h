#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include "services/stand_in_model/anthropic/request.h"

namespace steadyhand::stand_in::anthropic {

// A prompt's tokens, by how they are billed.
struct InputUsage {
  int64_t uncached = 0;
  int64_t read = 0;
  int64_t written_5m = 0;
  int64_t written_1h = 0;
};

// Remembers which prefixes the service would have cached. Thread-safe.
class PromptCache {
 public:
  // Reads the longest prefix that the request's markers can reach, and writes one at each marker.
  InputUsage Use(const Request& request, absl::Time now);

 private:
  struct Entry {
    absl::Time used;
    absl::Duration ttl;
  };

  // Whether there is a live entry, whose life then starts again.
  bool Renew(const std::string& key, absl::Time now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void MakeRoom(absl::Time now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Mutex mutex_;
  std::unordered_map<std::string, Entry> entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace steadyhand::stand_in::anthropic
