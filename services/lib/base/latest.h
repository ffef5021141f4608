#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <utility>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

namespace steadyhand {

// The newest value of a series, for any number of readers. A slow one skips values, and never
// delays the writer. Thread-safe.
template <typename T>
class Latest {
 public:
  using Value = std::shared_ptr<const T>;

  void Publish(T value) {
    const std::lock_guard lock(mutex_);
    value_ = std::make_shared<const T>(std::move(value));
    changed_.notify_all();
  }

  // For a writer that pauses: readers then wait for its next value.
  void Withdraw() {
    const std::lock_guard lock(mutex_);
    value_.reset();
  }

  // Ends the series. `cause` is not OK.
  void Close(absl::Status cause) {
    const std::lock_guard lock(mutex_);
    end_ = std::move(cause);
    changed_.notify_all();
  }

  // The newest value, once that is another than `seen`. Null if `timeout` passes first.
  absl::StatusOr<Value> Await(const Value& seen, absl::Duration timeout) {
    std::unique_lock lock(mutex_);
    const auto is_new = [&] { return value_ != nullptr && value_ != seen; };
    changed_.wait_for(lock, absl::ToChronoMicroseconds(timeout),
                      [&] { return is_new() || !end_.ok(); });
    if (is_new()) return value_;
    if (!end_.ok()) return end_;
    return Value();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Value value_;
  absl::Status end_;
};

}  // namespace steadyhand
