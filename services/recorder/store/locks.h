#pragma once

#include <string>

#include "services/recorder/sql/connection.h"

namespace steadyhand::recorder {

// Recorders of different versions share these numbers.
enum class Lock {
  kMigration = 0x53480001,
  kAdmission = 0x53480002,
  // These two are per tenant. The first covers its queue's length, catalog, totals, business keys
  // and ledger. It is taken before any session's row.
  kTenant = 0x53480003,
  kBrakeCount = 0x53480004,
  kPurge = 0x53480005,
};

// Holds the lock, against all recorders, until the transaction ends.
inline absl::Status Acquire(sql::Connection& db, Lock lock, const std::string& tenant = "") {
  return db.Execute("SELECT pg_advisory_xact_lock($1::bigint::integer, hashtext($2))",
                    {static_cast<int>(lock), tenant});
}

}  // namespace steadyhand::recorder
