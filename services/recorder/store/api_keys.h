#pragma once

#include <string>

#include "services/recorder/sql/connection.h"
#include "services/recorder/store/ledger.h"
#include "steadyhand/v1/keys.pb.h"

// The `Keys` calls of the same names, for a `caller` who is an admin.
namespace steadyhand::recorder {

// The owner of the key that comes from a file, and is not stored.
inline constexpr char kBootstrapOwner[] = "bootstrap";

absl::StatusOr<v1::CreateKeyResponse> CreateKey(sql::Connection& db, const Author& author,
                                                const v1::CreateKeyRequest& request);
absl::StatusOr<v1::ListKeysResponse> ListKeys(sql::Connection& db, const Author& author,
                                              const v1::ListKeysRequest& request);
absl::StatusOr<v1::ApiKey> RevokeKey(sql::Connection& db, const Author& author,
                                     const v1::RevokeKeyRequest& request);

// The stored key whose secret has this digest, in force or not. Otherwise KEY_NOT_FOUND.
absl::StatusOr<v1::ApiKey> FindKey(sql::Connection& db, const std::string& sha256);

}  // namespace steadyhand::recorder
