#pragma once

#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "services/lib/base/unique_fd.h"
#include "services/recorder/sql/values.h"
#include "services/recorder/sql/watchdog.h"

namespace steadyhand::sql {

// One connection to PostgreSQL. Not thread-safe.
//
// What may pass is UNAVAILABLE: a lost connection, a timeout, a deadlock, a full disk. A value that
// PostgreSQL refuses is INVALID_ARGUMENT.
class Connection {
 public:
  // `watchdog` outlives the connection.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const std::string& connection_string,
                                                          Watchdog& watchdog);
  ~Connection();

  // Calls that go on for longer than this from now fail, and lose the connection.
  void SetTimeout(absl::Duration timeout);

  // Runs one statement, which is prepared at its first use. Outside a transaction it is its own.
  absl::StatusOr<Rows> Query(const std::string& statement,
                             std::initializer_list<Parameter> parameters = {});
  absl::Status Execute(const std::string& statement, std::initializer_list<Parameter> parameters);
  // Runs statements that have no parameters.
  absl::Status RunScript(const std::string& script);

  // Commits what `work` did if it succeeds, and otherwise rolls that back.
  absl::Status Transact(absl::FunctionRef<absl::Status()> work);

  // Runs `work`, which only reads, on the database as it is at one instant.
  absl::Status ReadSnapshot(absl::FunctionRef<absl::Status()> work);

  absl::Status Listen(const std::string& channel);
  // The payloads that have arrived. May be empty, after `timeout` at the latest.
  absl::StatusOr<std::vector<std::string>> AwaitNotifications(absl::Duration timeout);

  // Whether it is of no more use.
  bool lost() const { return lost_; }
  bool timed_out() const { return SteadyNow() >= deadline_; }

 private:
  class Driver;

  explicit Connection(Watchdog& watchdog);
  absl::Status RunBetween(const std::string& begin, absl::FunctionRef<absl::Status()> work);
  // Runs driver calls under the deadline, and turns their exceptions into a status.
  absl::Status Attempt(absl::FunctionRef<void()> calls);

  Watchdog& watchdog_;
  std::unique_ptr<Driver> driver_;
  // Our own copy, because libpq closes its descriptor when it likes.
  UniqueFd socket_;
  absl::Time deadline_ = absl::InfiniteFuture();
  bool lost_ = false;
  // Names, by statement.
  std::map<std::string, std::string> prepared_;
};

}  // namespace steadyhand::sql
