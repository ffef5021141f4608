#pragma once

#include <string>

#include "services/lib/evidence/signing.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/v1/keys.pb.h"
#include "steadyhand/v1/ledger.pb.h"

// Each tenant's signed chain of what happened to its record.
namespace steadyhand::recorder {

// Who makes a change, and what signs for it.
struct Author {
  // For what the recorder does of its own accord.
  static Author Recorder(const evidence::SigningKey& key, const std::string& tenant) {
    return {key, tenant, "recorder"};
  }
  static Author Caller(const evidence::SigningKey& key, const v1::ApiKey& caller) {
    return {key, caller.tenant(), caller.owner()};
  }

  const evidence::SigningKey& key;
  std::string tenant;
  std::string name;
};

// Appends `entry`, of which only the session and the kind are set, and returns it as stored. It
// runs in the caller's transaction, and takes the tenant's lock.
absl::StatusOr<v1::SignedEntry> AddToLedger(sql::Connection& db, const Author& author,
                                            v1::LedgerEntry entry);

// `Recorder.ListLedger`.
absl::StatusOr<v1::ListLedgerResponse> ListLedger(sql::Connection& db, const std::string& tenant,
                                                  const v1::ListLedgerRequest& request);

}  // namespace steadyhand::recorder
