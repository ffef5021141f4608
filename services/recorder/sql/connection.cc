// The only file that sees libpqxx, whose versions 6.4 and 7.10 it serves.
#include "services/recorder/sql/connection.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <optional>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <pqxx/pqxx>

#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/process/child.h"
#include "services/recorder/sql/settings.h"

namespace steadyhand::sql {
namespace {

using Parameters = std::initializer_list<Parameter>;
using Payloads = std::vector<std::string>;

// Only the first line: the later ones quote rows.
void LogNotice(absl::string_view notice) {
  LogWarning("PostgreSQL warns", {{"error", notice.substr(0, notice.find('\n'))}});
}

#if PQXX_VERSION_MAJOR >= 7

void NeverReconnect(pqxx::connection& /*connection*/) {}

// Keeps the library from printing to standard error, which is our structured log.
struct NoticeLogger {
  explicit NoticeLogger(pqxx::connection& connection) {
    connection.set_notice_handler([](pqxx::zview notice) { LogNotice(notice.c_str()); });
  }
};

pqxx::result ExecutePrepared(pqxx::nontransaction& work, const std::string& name,
                             Parameters parameters) {
  pqxx::params values;
  for (const Parameter& parameter : parameters) values.append(pqxx::binary_cast(parameter.bytes()));
  return work.exec(pqxx::prepped{name}, values);
}

std::string DecodeBytea(const pqxx::field& field) {
  const auto bytes = field.as<pqxx::bytes>();
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

class Receiver {
 public:
  Receiver(pqxx::connection& connection, const std::string& channel, Payloads& payloads) {
    connection.listen(channel, [&payloads](const pqxx::notification& notification) {
      payloads.emplace_back(notification.payload);
    });
  }
};

#else

// It would otherwise do so silently, without our settings and in the middle of a transaction.
void NeverReconnect(pqxx::connection& connection) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  connection.inhibit_reactivation(true);
#pragma GCC diagnostic pop
}

struct NoticeLogger : pqxx::errorhandler {
  explicit NoticeLogger(pqxx::connection& connection) : pqxx::errorhandler(connection) {}
  bool operator()(const char* notice) noexcept override {
    LogNotice(notice);
    return false;
  }
};

pqxx::result ExecutePrepared(pqxx::nontransaction& work, const std::string& name,
                             Parameters parameters) {
  std::vector<pqxx::binarystring> values;
  values.reserve(parameters.size());
  for (const Parameter& parameter : parameters) values.emplace_back(parameter.bytes());
  return work.exec_prepared(name, pqxx::prepare::make_dynamic_params(values));
}

std::string DecodeBytea(const pqxx::field& field) { return pqxx::binarystring(field).str(); }

class Receiver : public pqxx::notification_receiver {
 public:
  Receiver(pqxx::connection& connection, const std::string& channel, Payloads& payloads)
      : pqxx::notification_receiver(connection, channel), payloads_(payloads) {}
  void operator()(const std::string& payload, int /*sender*/) override {
    payloads_.push_back(payload);
  }

 private:
  Payloads& payloads_;
};

#endif

Rows ToRows(const pqxx::result& result) {
  constexpr pqxx::oid kBytea = 17;
  Rows rows;
  rows.reserve(result.size());
  for (const auto& fields : result) {
    Row& row = rows.emplace_back();
    for (const auto& field : fields) {
      const bool binary = field.type() == kBytea && !field.is_null();
      row.Set(field.name(), binary ? DecodeBytea(field) : std::string(field.c_str(), field.size()));
    }
  }
  return rows;
}

bool IsAnyOf(absl::string_view sqlstate, std::initializer_list<absl::string_view> prefixes) {
  for (const absl::string_view prefix : prefixes) {
    if (absl::StartsWith(sqlstate, prefix)) return true;
  }
  return false;
}

// A server that has become read-only counts, because the address may by now lead to its successor.
// So does 0A000, with which a prepared statement fails for good once a migration adds to its
// result.
bool EndsConnection(absl::string_view sqlstate) {
  return sqlstate.empty() || IsAnyOf(sqlstate, {"08", "0A000", "57P", "25006", "25P03", "25P04"});
}

absl::StatusCode CodeFor(absl::string_view sqlstate) {
  // Deadlocks and serialization; resources; a full queue of notifications, or transaction ids that
  // have run out until a vacuum; the lock and statement timeouts; failing storage.
  if (EndsConnection(sqlstate) || IsAnyOf(sqlstate, {"40", "53", "54000", "55P03", "57", "58"})) {
    return absl::StatusCode::kUnavailable;
  }
  // A row that was just looked up has been deleted, as a blob is when it expires.
  if (sqlstate == "23503") return absl::StatusCode::kUnavailable;
  // Bad data.
  if (absl::StartsWith(sqlstate, "22")) return absl::StatusCode::kInvalidArgument;
  return absl::StatusCode::kInternal;
}

// Only the first line: the later ones quote rows.
absl::Status ToStatus(absl::StatusCode code, const std::exception& error) {
  const absl::string_view message = error.what();
  return {code, "PostgreSQL: " + Abbreviate(message.substr(0, message.find('\n')), 500)};
}

}  // namespace

class Connection::Driver {
 public:
  explicit Driver(const std::string& connection_string) : connection(connection_string) {
    NeverReconnect(connection);
  }

  pqxx::connection connection;
  NoticeLogger notice_logger{connection};
  Payloads payloads;
  std::optional<Receiver> receiver;
};

Connection::Connection(Watchdog& watchdog) : watchdog_(watchdog) {}

Connection::~Connection() {
  // A receiver would wait for an answer to its UNLISTEN.
  if (driver_ != nullptr && driver_->receiver) shutdown(socket_.get(), SHUT_RDWR);
}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const std::string& connection_string,
                                                             Watchdog& watchdog) {
  std::unique_ptr<Connection> opened(new Connection(watchdog));
  try {
    opened->driver_ = std::make_unique<Driver>(connection_string);
  } catch (const std::exception& error) {
    return ToStatus(absl::StatusCode::kUnavailable, error);
  }
  opened->socket_.Reset(fcntl(opened->driver_->connection.sock(), F_DUPFD_CLOEXEC, 0));
  if (!opened->socket_.valid()) return absl::UnavailableError("out of file descriptors");
  opened->SetTimeout(kPingTimeout);
  RETURN_IF_ERROR(opened->RunScript(kSessionSettings));
  return opened;
}

void Connection::SetTimeout(absl::Duration timeout) { deadline_ = SteadyNow() + timeout; }

absl::Status Connection::Attempt(absl::FunctionRef<void()> calls) {
  if (lost_) return absl::UnavailableError("PostgreSQL: the connection was lost");
  watchdog_.Watch(socket_.get(), deadline_);
  const absl::Cleanup forget = [&] { watchdog_.Forget(socket_.get()); };
  absl::Status status;
  try {
    calls();
    return status;
  } catch (const pqxx::sql_error& error) {
    lost_ = EndsConnection(error.sqlstate()) || !driver_->connection.is_open();
    status = ToStatus(lost_ ? absl::StatusCode::kUnavailable : CodeFor(error.sqlstate()), error);
    if (error.sqlstate() == "53100") status = Annotate(status, "the database's disk is full");
  } catch (const pqxx::failure& error) {
    lost_ = true;
    status = ToStatus(absl::StatusCode::kUnavailable, error);
  } catch (const std::exception& error) {
    lost_ = true;
    const bool open = driver_->connection.is_open();
    status = ToStatus(open ? absl::StatusCode::kInternal : absl::StatusCode::kUnavailable, error);
  }
  return lost_ && timed_out() ? absl::UnavailableError("PostgreSQL does not answer") : status;
}

absl::StatusOr<Rows> Connection::Query(const std::string& statement, Parameters parameters) {
  Rows rows;
  RETURN_IF_ERROR(Attempt([&] {
    auto known = prepared_.find(statement);
    if (known == prepared_.end()) {
      const std::string name = absl::StrCat("s", prepared_.size());
      driver_->connection.prepare(name, statement);
      known = prepared_.emplace(statement, name).first;
    }
    pqxx::nontransaction work(driver_->connection);
    rows = ToRows(ExecutePrepared(work, known->second, parameters));
  }));
  return rows;
}

absl::Status Connection::Execute(const std::string& statement, Parameters parameters) {
  return Query(statement, parameters).status();
}

absl::Status Connection::RunScript(const std::string& script) {
  return Attempt([&] { pqxx::nontransaction(driver_->connection).exec(script); });
}

absl::Status Connection::Transact(absl::FunctionRef<absl::Status()> work) {
  return RunBetween("BEGIN", work);
}

absl::Status Connection::ReadSnapshot(absl::FunctionRef<absl::Status()> work) {
  return RunBetween("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", work);
}

absl::Status Connection::RunBetween(const std::string& begin,
                                    absl::FunctionRef<absl::Status()> work) {
  RETURN_IF_ERROR(RunScript(begin));
  absl::Status status = work();
  if (status.ok()) return RunScript("COMMIT");
  if (!RunScript("ROLLBACK").ok()) lost_ = true;
  return status;
}

absl::Status Connection::Listen(const std::string& channel) {
  return Attempt(
      [&] { driver_->receiver.emplace(driver_->connection, channel, driver_->payloads); });
}

absl::StatusOr<Payloads> Connection::AwaitNotifications(absl::Duration timeout) {
  RETURN_IF_ERROR(Attempt([&] {
    // Some may have come with the answer to a statement.
    driver_->connection.get_notifs();
    if (driver_->payloads.empty() && process::AwaitReadable(socket_.get(), timeout)) {
      driver_->connection.get_notifs();
    }
  }));
  return std::exchange(driver_->payloads, {});
}

}  // namespace steadyhand::sql
