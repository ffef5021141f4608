#pragma once

#include <memory>

#include <absl/status/statusor.h>

#include "services/stand_in_model/json/node.h"

struct evp_pkey_st;

namespace steadyhand::stand_in {

using PublicKey = std::shared_ptr<evp_pkey_st>;

absl::StatusOr<PublicKey> ParsePublicKey(absl::string_view pem);

// The claims of a JSON Web Token that is signed with RS256 by the owner of `key`.
absl::StatusOr<Document> VerifyJwt(absl::string_view jwt, const PublicKey& key);

}  // namespace steadyhand::stand_in
