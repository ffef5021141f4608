#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include <absl/time/time.h>

namespace steadyhand::gateway {

// A bounded amount of something, such as threads or bytes. Thread-safe.
class Quota {
 public:
  struct GiveBack {
    int64_t amount;
    void operator()(Quota* quota) const;
  };
  using Share = std::unique_ptr<Quota, GiveBack>;
  // Told how much is taken, at the start and after each change.
  using Observer = std::function<void(int64_t taken)>;

  explicit Quota(int64_t limit, Observer observer = [](int64_t) {});

  // Null if that much is not left.
  Share Take(int64_t amount = 1);
  // Returns whether all was given back in time.
  bool AwaitUnused(absl::Duration timeout);

  int64_t limit() const { return limit_; }

 private:
  const int64_t limit_;
  const Observer observer_;
  std::mutex mutex_;
  std::condition_variable unused_;
  int64_t taken_ = 0;
};

}  // namespace steadyhand::gateway
