#include "services/recorder/store/business_keys.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/summary.h"

namespace steadyhand::recorder {
namespace {

// The update changes nothing, and returns whoever holds the key.
constexpr char kTakeBusinessKey[] = R"sql(
  INSERT INTO business_keys (tenant, digest, session_name) VALUES ($1, sha256($2), $3)
  ON CONFLICT (tenant, digest) DO UPDATE SET digest = excluded.digest
  RETURNING session_name)sql";

constexpr char kFreeBusinessKey[] = R"sql(
  DELETE FROM business_keys WHERE tenant = $1 AND digest = sha256($2) AND session_name = $3)sql";

}  // namespace

absl::Status SettleBusinessKey(sql::Connection& db, const std::string& tenant,
                               const v1::Session& session) {
  const std::string& key = session.spec().business_key();
  if (key.empty()) return absl::OkStatus();
  if (CommitOf(session) == v1::COMMIT_NOT_COMMITTED) {
    return db.Execute(kFreeBusinessKey, {tenant, key, session.name()});
  }
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kTakeBusinessKey, {tenant, key, session.name()}));
  const std::string& holder = rows.at(0).String("session_name");
  if (holder == session.name()) return absl::OkStatus();
  return WithReason(absl::AlreadyExistsError(absl::StrCat(
                        holder, " holds the business key ", Quote(key),
                        ": it is unfinished, committed or in doubt. Nothing was done")),
                    reasons::kBusinessKeyTaken);
}

}  // namespace steadyhand::recorder
