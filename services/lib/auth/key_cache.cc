#include "services/lib/auth/key_cache.h"

#include <algorithm>

#include <absl/cleanup/cleanup.h>

#include "services/lib/base/wait.h"

namespace steadyhand::auth {

absl::StatusOr<v1::ApiKey> KeyCache::Find(const std::string& sha256) {
  bool seen = false;
  {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(sha256);
    seen = entry != entries_.end();
    if (seen && SteadyNow() < entry->second.fresh_until) return entry->second.key;
  }
  if (seen) return LookUp(sha256);
  if (!strangers_.try_acquire_for(absl::ToChronoMilliseconds(options_.patience))) {
    return absl::UnavailableError("too many unknown keys are being looked up");
  }
  const absl::Cleanup next = [this] { strangers_.release(); };
  return LookUp(sha256);
}

absl::StatusOr<v1::ApiKey> KeyCache::LookUp(const std::string& sha256) {
  // From before the question, so that a slow answer does not put off a revocation.
  const absl::Time fresh_until = SteadyNow() + options_.lifetime;
  absl::StatusOr<v1::ApiKey> key = find_(sha256);
  const std::lock_guard lock(mutex_);
  if (absl::IsNotFound(key.status())) entries_.erase(sha256);
  if (!key.ok()) return key;
  entries_[sha256] = {*key, fresh_until};
  if (entries_.size() > options_.capacity) {
    entries_.erase(std::ranges::min_element(
        entries_, {}, [](const auto& entry) { return entry.second.fresh_until; }));
  }
  return key;
}

}  // namespace steadyhand::auth
