#include "services/recorder/sql/database.h"

#include <utility>

#include <absl/cleanup/cleanup.h>

#include "services/lib/base/status.h"
#include "services/recorder/sql/settings.h"

namespace steadyhand::sql {

Database::Database(std::string connection_string, int max_connections)
    : connection_string_(std::move(connection_string)), max_connections_(max_connections) {}

absl::StatusOr<std::unique_ptr<Connection>> Database::Connect() {
  if (const std::lock_guard lock(mutex_); state_ == State::kClosed) {
    return absl::UnavailableError("the recorder is stopping");
  }
  return Connection::Open(connection_string_, watchdog_);
}

void Database::Open() {
  const std::lock_guard lock(mutex_);
  if (state_ == State::kStarting) state_ = State::kOpen;
  changed_.notify_all();
}

void Database::Close(absl::Duration grace) {
  std::unique_lock lock(mutex_);
  state_ = State::kClosed;
  changed_.notify_all();
  changed_.wait_for(lock, absl::ToChronoMilliseconds(grace), [&] { return taken_places_ == 0; });
  watchdog_.ExpireAll();
}

absl::Status Database::Borrow(absl::FunctionRef<void(Connection&)> work) {
  ASSIGN_OR_RETURN(std::unique_ptr<Connection> connection, TakePlace());
  const absl::Cleanup give_back = [&] { ReturnPlace(std::move(connection)); };
  if (connection != nullptr) {
    connection->SetTimeout(kWorkTimeout);
    work(*connection);
    if (!connection->lost() || connection->timed_out()) return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(connection, Connect());
  connection->SetTimeout(kWorkTimeout);
  work(*connection);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Connection>> Database::TakePlace() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, absl::ToChronoMilliseconds(kPoolTimeout), [&] {
    return state_ == State::kClosed || (state_ == State::kOpen && taken_places_ < max_connections_);
  });
  if (state_ == State::kClosed) return absl::UnavailableError("the recorder is stopping");
  if (state_ == State::kStarting) {
    return absl::UnavailableError("the recorder has not yet been able to prepare PostgreSQL");
  }
  if (taken_places_ == max_connections_) {
    return absl::UnavailableError("every connection to PostgreSQL is busy");
  }
  ++taken_places_;
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

void Database::ReturnPlace(std::unique_ptr<Connection> connection) {
  const std::lock_guard lock(mutex_);
  if (connection != nullptr && connection->lost()) {
    // The others have probably met the same fate, and each could cost a call its whole timeout.
    idle_.clear();
  } else if (connection != nullptr) {
    idle_.push_back(std::move(connection));
  }
  --taken_places_;
  changed_.notify_one();
}

}  // namespace steadyhand::sql
