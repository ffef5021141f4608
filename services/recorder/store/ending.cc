#include "services/recorder/store/ending.h"

#include "services/lib/base/status.h"
#include "services/recorder/store/brakes.h"
#include "services/recorder/store/business_keys.h"
#include "services/recorder/store/ledger.h"
#include "services/recorder/store/tally.h"

namespace steadyhand::recorder {
namespace {

// A statement of its own, which also sees a message that came while the last write waited.
constexpr char kForgetLiveState[] = R"sql(
  WITH unread AS (DELETE FROM inbox WHERE session_id = $1)
  DELETE FROM sealed_secrets WHERE session_id = $1)sql";

}  // namespace

absl::Status CloseSession(sql::Connection& db, const evidence::SigningKey& key,
                          const wire::SessionKey& session, const std::string& last_hash) {
  ASSIGN_OR_RETURN(const StoredSession ended, OpenSession(db, session));
  RETURN_IF_ERROR(db.Execute(kForgetLiveState, {ended.id}));
  RETURN_IF_ERROR(SettleBusinessKey(db, ended.tenant, ended.session));
  RETURN_IF_ERROR(CountOutcome(db, ended.id, ended.session));
  RETURN_IF_ERROR(SaveSession(db, ended));
  RETURN_IF_ERROR(AddToTotals(db, ended));
  v1::LedgerEntry entry;
  entry.set_session(session.name());
  v1::SessionSealed& seal = *entry.mutable_session_sealed();
  seal.set_last_sequence(ended.session.last_sequence());
  seal.set_last_hash(last_hash);
  seal.set_state(ended.session.state());
  return AddToLedger(db, Author::Recorder(key, ended.tenant), entry).status();
}

}  // namespace steadyhand::recorder
