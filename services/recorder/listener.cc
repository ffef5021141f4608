#include "services/recorder/listener.h"

#include <string>
#include <vector>

#include <absl/strings/str_split.h>

#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/recorder/sql/settings.h"
#include "services/recorder/store/keys.h"

namespace steadyhand::recorder {
namespace {

// The schema's function `notice` writes the payload. A newer one may have more kinds.
void Publish(const std::string& payload, NoticeHub& hub) {
  const std::vector<std::string> words = absl::StrSplit(payload, absl::MaxSplits(' ', 2));
  if (words.size() != 3) return;
  wire::Notice notice;
  if (words[0] == "queue") notice.set_queue(true);
  if (words[0] == "deliveries") notice.set_deliveries(true);
  if (words[0] == "log") *notice.mutable_log() = MakeKey(words[2], words[1]);
  if (words[0] == "inbox") *notice.mutable_inbox() = MakeKey(words[2], words[1]);
  if (notice.kind_case() != wire::Notice::KIND_NOT_SET) hub.Publish(notice);
}

absl::StatusOr<std::unique_ptr<sql::Connection>> Subscribe(sql::Database& database) {
  ASSIGN_OR_RETURN(std::unique_ptr<sql::Connection> db, database.Connect());
  db->SetTimeout(sql::kPingTimeout);
  RETURN_IF_ERROR(db->Listen("steadyhand"));
  return db;
}

// Returns what ended the connection.
absl::Status Relay(sql::Connection& db, NoticeHub& hub) {
  while (true) {
    db.SetTimeout(sql::kPingInterval + sql::kPingTimeout);
    ASSIGN_OR_RETURN(const std::vector<std::string> payloads,
                     db.AwaitNotifications(sql::kPingInterval));
    for (const std::string& payload : payloads) Publish(payload, hub);
    if (payloads.empty()) RETURN_IF_ERROR(db.RunScript("SELECT 1"));
  }
}

}  // namespace

void RelayNotices(sql::Database& database, NoticeHub& hub, const std::stop_token& stop) {
  do {
    const auto db = Subscribe(database);
    if (!db.ok()) continue;
    LogInfo("connected to PostgreSQL");
    hub.PublishEverything();
    const absl::Status end = Relay(**db, hub);
    if (!stop.stop_requested()) LogWarning("lost PostgreSQL", {{"error", end.message()}});
  } while (Pause(sql::kReconnectPause, stop));
}

}  // namespace steadyhand::recorder
