#include "services/recorder/store/business_keys.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::recorder {
namespace {

// The update changes nothing. It waits for a rival, and returns whoever holds the key in the end.
constexpr char kTakeBusinessKey[] = R"sql(
  INSERT INTO business_keys (tenant, key, session_id)
  SELECT tenant, $3, id FROM sessions WHERE tenant = $1 AND name = $2
  ON CONFLICT (tenant, key) DO UPDATE SET key = excluded.key
  RETURNING session_id)sql";

}  // namespace

absl::Status TakeBusinessKey(sql::Connection& db, const std::string& tenant,
                             const v1::Session& session) {
  const std::string& key = session.spec().business_key();
  if (key.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const sql::Rows taken,
                   db.Query(kTakeBusinessKey, {tenant, session.name(), key}));
  ASSIGN_OR_RETURN(const sql::Rows holder, db.Query("SELECT name FROM sessions WHERE id = $1",
                                                    {taken.at(0).Int("session_id")}));
  if (holder.at(0).String("name") == session.name()) return absl::OkStatus();
  return WithReason(absl::AlreadyExistsError(absl::StrCat(
                        holder[0].String("name"), " holds the business key ", Quote(key),
                        ": it is unfinished, committed or in doubt. Nothing was created")),
                    reasons::kBusinessKeyTaken);
}

absl::Status SettleBusinessKey(sql::Connection& db, int64_t session_id,
                               const v1::Session& session) {
  if (session.result().commit() != v1::COMMIT_NOT_COMMITTED) return absl::OkStatus();
  return db.Execute("DELETE FROM business_keys WHERE session_id = $1", {session_id});
}

}  // namespace steadyhand::recorder
