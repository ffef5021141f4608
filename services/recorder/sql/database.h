#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "services/recorder/sql/connection.h"
#include "services/recorder/sql/watchdog.h"

namespace steadyhand::sql {

// A bounded pool of connections, which are opened as they are needed. Thread-safe.
class Database {
 public:
  Database(std::string connection_string, int max_connections);

  // Returns `work(connection, arguments...)`, a StatusOr, or UNAVAILABLE if no connection can be
  // had in time. `work` runs a second time if its connection turns out to have died.
  template <typename Work, typename... Arguments>
  auto Run(Work work, const Arguments&... arguments) {
    std::invoke_result_t<Work, Connection&, const Arguments&...> result;
    absl::Status status =
        Borrow([&](Connection& connection) { result = work(connection, arguments...); });
    if (!status.ok()) result = std::move(status);
    return result;
  }

  // A connection outside the pool.
  absl::StatusOr<std::unique_ptr<Connection>> Connect();

  // `Run` does no work before this call, which says that the schema is in place.
  void Open();
  // Refuses new work, and cuts the connections of what is still in progress after `grace`.
  void Close(absl::Duration grace);

 private:
  enum class State { kStarting, kOpen, kClosed };

  absl::Status Borrow(absl::FunctionRef<void(Connection&)> work);
  // Takes one of the pool's places, with an idle connection if there is one.
  absl::StatusOr<std::unique_ptr<Connection>> TakePlace();
  void ReturnPlace(std::unique_ptr<Connection> connection);

  const std::string connection_string_;
  const int max_connections_;
  Watchdog watchdog_;

  std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::kStarting;
  int taken_places_ = 0;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace steadyhand::sql
