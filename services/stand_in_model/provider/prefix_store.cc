#include "services/stand_in_model/provider/prefix_store.h"

namespace steadyhand::stand_in {
namespace {

constexpr size_t kMaxEntries = 200'000;

}  // namespace

bool PrefixStore::Renew(const std::string& key, absl::Time now) {
  const absl::MutexLock lock(&mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end() || found->second.used + found->second.ttl <= now) return false;
  found->second.used = now;
  return true;
}

void PrefixStore::Add(const std::string& key, absl::Time now, absl::Duration ttl) {
  const absl::MutexLock lock(&mutex_);
  if (entries_.size() >= kMaxEntries) {
    std::erase_if(entries_,
                  [now](const auto& entry) { return entry.second.used + entry.second.ttl <= now; });
    if (entries_.size() > kMaxEntries / 2) entries_.clear();
  }
  entries_[key] = {now, ttl};
}

}  // namespace steadyhand::stand_in
