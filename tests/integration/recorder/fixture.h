#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <absl/synchronization/mutex.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/process/port.h"
#include "services/lib/rpc/client.h"
#include "services/lib/session/wire.h"
#include "services/local/postgres/postgres.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.grpc.pb.h"
#include "steadyhand/v1/recorder.grpc.pb.h"
#include "tests/support/blank_database.h"
#include "tests/support/checks.h"
#include "tests/support/temp_dir.h"

namespace steadyhand::testing {

using Code = absl::StatusCode;
using Journal = wire::Journal::Stub;
using History = v1::Recorder::Stub;
using Names = std::vector<std::string>;

MATCHER_P2(FailsWith, code, reason, "") {
  *result_listener << "the status is " << StatusOf(arg);
  return StatusOf(arg).code() == code && ReasonOf(StatusOf(arg)) == reason;
}

void MergeText(const std::string& text, google::protobuf::Message& message);

// A message from its text form.
template <typename Message>
Message Text(const std::string& text) {
  Message message;
  MergeText(text, message);
  return message;
}

// Runs `work(0)` to `work(count - 1)` at the same time.
void InParallel(int count, const std::function<void(int)>& work);

// The real program, with clients for both of its ports.
class Recorder {
 public:
  explicit Recorder(std::string database_url, std::string program = "steadyhand-recorder");

  process::Command Command() const;
  void Start();
  bool IsServing() const;
  void AwaitServing() const;
  const std::string& journal_address() const { return journal_address_; }
  grpc::Channel& channel(bool of_journal) const { return *channels_.at(of_journal ? 1 : 0); }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Journal::*method)(grpc::ClientContext*,
                                                                const Request&, Response*),
                                const Request& request) {
    return rpc::Call(*journal, method, request, {.timeout = absl::Seconds(60)});
  }
  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (History::*method)(grpc::ClientContext*,
                                                                const Request&, Response*),
                                const Request& request) {
    return rpc::Call(*history, method, request, {.timeout = absl::Seconds(60)});
  }

  std::optional<process::Child> process;
  std::unique_ptr<Journal> journal;
  std::unique_ptr<History> history;

 private:
  const std::string database_url_;
  const std::string program_;
  const std::string public_address_;
  const std::string journal_address_;
  std::vector<std::shared_ptr<grpc::Channel>> channels_;
};

// Reads a stream in the background.
template <typename Item>
class Reader {
 public:
  template <typename Stub, typename Method, typename Request>
  Reader(Stub& stub, Method method, Request request)
      : thread_([this, &stub, method, request](const std::stop_token& stop) {
          const auto keep = [this](const Item& item) {
            const absl::MutexLock lock(&mutex_);
            items_.push_back(item);
          };
          const absl::Status end =
              rpc::Stream(stub, method, request, keep, {.timeout = absl::Minutes(2), .stop = stop});
          const absl::MutexLock lock(&mutex_);
          end_ = end;
        }) {}

  // Waits for an item with that text form, and drops it with those before it.
  bool Receives(const std::string& text) {
    const std::string wanted = Text<Item>(text).SerializeAsString();
    return Eventually([&] {
      const absl::MutexLock lock(&mutex_);
      while (next_ < items_.size()) {
        if (items_[next_++].SerializeAsString() == wanted) return true;
      }
      return false;
    });
  }

  std::vector<Item> items() {
    const absl::MutexLock lock(&mutex_);
    return items_;
  }

  absl::Status AwaitEnd() {
    const absl::MutexLock lock(&mutex_);
    mutex_.Await(
        absl::Condition(+[](std::optional<absl::Status>* end) { return end->has_value(); }, &end_));
    return *end_;
  }

 private:
  absl::Mutex mutex_;
  std::vector<Item> items_;
  size_t next_ = 0;
  std::optional<absl::Status> end_;
  std::jthread thread_;
};

// A recorder and its PostgreSQL, with the part of a planner. Sessions go by their ids, and
// messages are given in their text form.
class RecorderTest : public ::testing::Test {
 protected:
  static constexpr char kLeased[] = "desktop_leased {}";
  static constexpr char kStep[] = "batch_started {}";
  static constexpr char kSucceeded[] = "session_ended { state: SESSION_STATE_SUCCEEDED }";
  static constexpr char kFailed[] = "session_ended { state: SESSION_STATE_FAILED }";
  static constexpr char kCancelled[] = "session_ended { state: SESSION_STATE_CANCELLED }";

  // What a planner knows of a session.
  struct Log {
    wire::Claim claim;
    bool admitted = false;
    std::string lease_token;
    int64_t last_sequence = 1;
    std::string last_hash;
  };

  RecorderTest();
  ~RecorderTest() override;

  void StartPostgres();
  // A connection of the test's own.
  std::unique_ptr<sql::Connection> Connect();
  // The column "value" of a statement's first row.
  std::string Value(const std::string& statement);
  // Another recorder, which starts at the first use.
  Recorder& Second();

  wire::SubmitRequest Request(const std::string& text);
  absl::StatusOr<v1::RequestAnswer> Submit(const std::string& text);
  wire::SubmitRequest Creation(const std::string& id, const std::string& spec = "",
                               const std::string& tenant = "default");
  void Create(const std::string& id, const std::string& spec = "",
              const std::string& tenant = "default");
  void Cancel(const std::string& id);

  // Generous, except in what `changes` sets.
  static wire::ClaimSessionsRequest ClaimRequest(const std::string& changes = "");
  Names Claim(const std::string& changes = "");
  void CreateAndClaim(const std::string& id, const std::string& spec = "");
  void Yield(const std::string& id, bool requeue = false);

  // The next events of a claimed session, which the test from now on takes for stored.
  wire::AppendRequest Next(const std::string& id, const std::vector<std::string>& events);
  absl::Status Send(const wire::AppendRequest& request);
  void Append(const std::string& id, const std::vector<std::string>& events);

  const wire::SessionKey& Key(const std::string& id) { return logs_.at(id).claim.session(); }
  v1::Session Session(const std::string& id);
  wire::ReadLogResponse ReadLog(const std::string& id, int64_t after_sequence = 0);
  wire::ReadInboxResponse Inbox(const std::string& id);

  TempDir temp_;
  const local::Postgres postgres_ =
      Must(local::Postgres::Prepare({.folder = BlankDatabase(temp_.path()), .fsync = false}));
  const int port_ = Must(process::FreePort());
  std::optional<process::Child> server_;
  Recorder recorder_{postgres_.Url(port_)};
  std::map<std::string, Log> logs_;

 private:
  sql::Watchdog watchdog_;
  std::optional<Recorder> second_;
  int requests_ = 0;
};

}  // namespace steadyhand::testing
