#include "services/recorder/store/api_keys.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/auth/roles.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/page_token.h"
#include "services/recorder/store/requests.h"

namespace steadyhand::recorder {
namespace {

constexpr absl::Duration kDefaultKeyLife = absl::Hours(24 * 90);
constexpr absl::Duration kLongestKeyLife = absl::Hours(24 * 3650);

// Follows each of the statements below.
constexpr char kKeyColumns[] = R"sql(
  name, tenant, owner, array_to_string(roles, ',') AS roles, creator, revoker,
  (extract(epoch FROM create_time) * 1000000)::bigint AS created,
  (extract(epoch FROM expire_time) * 1000000)::bigint AS expires,
  (extract(epoch FROM revoke_time) * 1000000)::bigint AS revoked FROM found)sql";

constexpr char kInsertKey[] = R"sql(
  INSERT INTO api_keys (name, sha256, tenant, owner, roles, creator, create_time, expire_time)
  VALUES ($1, $2, $3, $4, $5, $6, now(), now() + $7::interval) RETURNING *)sql";

constexpr char kFindKey[] = "SELECT * FROM api_keys WHERE sha256 = $1";

constexpr char kLockLiveKey[] = R"sql(
  SELECT true FROM api_keys WHERE name = $1 AND revoke_time IS NULL FOR UPDATE)sql";

// In these two, an empty tenant stands for all.
constexpr char kListKeys[] = R"sql(
  SELECT * FROM api_keys WHERE $1::text IN ('', tenant) AND (create_time, name) < ($2, $3)
  ORDER BY create_time DESC, name DESC LIMIT $4::bigint)sql";

constexpr char kRevokeKey[] = R"sql(
  UPDATE api_keys SET revoker = coalesce(revoker, $3), revoke_time = coalesce(revoke_time, now())
  WHERE $1::text IN ('', tenant) AND name = $2 RETURNING *)sql";

v1::ApiKey ToApiKey(const sql::Row& row) {
  const auto time = [&](const char* column) {
    return ToProto(absl::FromUnixMicros(row.Int(column)));
  };
  v1::ApiKey key;
  key.set_name(row.String("name"));
  key.set_tenant(row.String("tenant"));
  key.set_owner(row.String("owner"));
  for (const absl::string_view name : absl::StrSplit(row.String("roles"), ',')) {
    // A role from a newer recorder opens nothing here.
    if (const auto role = auth::ParseRole(name); role.ok()) key.add_roles(*role);
  }
  key.set_creator(row.String("creator"));
  *key.mutable_create_time() = time("created");
  *key.mutable_expire_time() = time("expires");
  if (row.Int("revoked") != 0) *key.mutable_revoke_time() = time("revoked");
  key.set_revoker(row.String("revoker"));
  return key;
}

absl::StatusOr<std::vector<v1::ApiKey>> QueryKeys(
    sql::Connection& db, const char* statement, std::initializer_list<sql::Parameter> parameters) {
  ASSIGN_OR_RETURN(const sql::Rows rows,
                   db.Query(absl::StrCat("WITH found AS (", statement, ") SELECT", kKeyColumns,
                                         " ORDER BY create_time DESC, name DESC"),
                            parameters));
  std::vector<v1::ApiKey> keys(rows.size());
  std::ranges::transform(rows, keys.begin(), ToApiKey);
  return keys;
}

absl::Status KeyNotFound(const std::string& what) {
  return WithReason(absl::NotFoundError(what + " does not exist"), reasons::kKeyNotFound);
}

bool IsPlainName(absl::string_view text) {
  return !text.empty() && text.size() <= 63 &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == text.npos;
}

// The one tenant whose keys the caller manages. Empty: all.
std::string ScopeOf(const Author& author) {
  return author.tenant == kDefaultTenant ? "" : author.tenant;
}

absl::Status CheckManages(const Author& author, const std::string& tenant) {
  if (!IsPlainName(tenant)) {
    return absl::InvalidArgumentError(
        Quote(Abbreviate(tenant, 80)) +
        " is not a tenant's name, which has 1 to 63 lower-case letters, digits or \"._-\"");
  }
  if (ScopeOf(author).empty() || ScopeOf(author) == tenant) return absl::OkStatus();
  return WithReason(absl::PermissionDeniedError(
                        absl::StrCat("this key manages only the keys of the tenant ", author.tenant,
                                     ". An admin of the tenant ", kDefaultTenant, " manages all")),
                    reasons::kOtherTenant);
}

absl::Status CheckOwner(const std::string& owner) {
  if (owner.empty() || owner.size() > 128 || std::ranges::any_of(owner, absl::ascii_iscntrl) ||
      absl::StripAsciiWhitespace(owner) != owner) {
    return absl::InvalidArgumentError(
        "the owner must have 1 to 128 bytes, no control characters, and no space at either end");
  }
  for (const char* actor :
       {"anonymous", kBootstrapOwner, "model", "planner", "recorder", "routine"}) {
    if (!absl::EqualsIgnoreCase(owner, actor)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("the owner cannot be ", Quote(owner), ", which means another in the record"));
  }
  return absl::OkStatus();
}

absl::StatusOr<sql::Texts> RolesAskedFor(const v1::CreateKeyRequest& request) {
  if (request.roles().empty()) return absl::InvalidArgumentError("a key needs at least one role");
  sql::Texts names;
  for (const int role : std::set<int>(request.roles().begin(), request.roles().end())) {
    if (role == v1::ROLE_UNSPECIFIED || !v1::Role_IsValid(role)) {
      return absl::InvalidArgumentError(absl::StrCat(role, " is not a role"));
    }
    names.push_back(auth::RoleName(static_cast<v1::Role>(role)));
  }
  return names;
}

absl::Status NoteKeyChange(sql::Connection& db, const Author& author, const v1::ApiKey& key) {
  v1::LedgerEntry entry;
  *entry.mutable_api_key_changed() = key;
  return AddToLedger(db, {author.key, key.tenant(), author.name}, entry).status();
}

}  // namespace

absl::StatusOr<v1::CreateKeyResponse> CreateKey(sql::Connection& db, const Author& author,
                                                const v1::CreateKeyRequest& request) {
  const std::string& tenant = request.tenant().empty() ? author.tenant : request.tenant();
  RETURN_IF_ERROR(CheckManages(author, tenant));
  RETURN_IF_ERROR(CheckOwner(request.owner()));
  ASSIGN_OR_RETURN(const sql::Texts roles, RolesAskedFor(request));
  const absl::Duration life = request.has_ttl() ? FromProto(request.ttl()) : kDefaultKeyLife;
  if (life <= absl::ZeroDuration() || life > kLongestKeyLife) {
    return absl::InvalidArgumentError("a key must live longer than 0, and at most 3650 days");
  }
  v1::CreateKeyResponse response;
  const auto insert = [&](v1::RequestAnswer& answer) -> absl::Status {
    // The prefix lets a scanner for leaked secrets know one.
    response.set_secret("shk_" + RandomHex(32));
    ASSIGN_OR_RETURN(const auto keys,
                     QueryKeys(db, kInsertKey,
                               {"keys/" + RandomHex(8), Sha256Hex(response.secret()), tenant,
                                request.owner(), roles, author.name, life}));
    *answer.mutable_create_key() = keys.at(0);
    return NoteKeyChange(db, author, keys[0]);
  };
  ASSIGN_OR_RETURN(const v1::RequestAnswer answer, AnswerOnce(db, author.tenant, request, insert));
  *response.mutable_key() = answer.create_key();
  return response;
}

absl::StatusOr<v1::ListKeysResponse> ListKeys(sql::Connection& db, const Author& author,
                                              const v1::ListKeysRequest& request) {
  if (!request.tenant().empty()) RETURN_IF_ERROR(CheckManages(author, request.tenant()));
  const std::string tenant = request.tenant().empty() ? ScopeOf(author) : request.tenant();
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  const std::string query = "keys of " + tenant;
  PagePosition after;
  absl::Time before = absl::InfiniteFuture();
  if (!request.page_token().empty()) {
    ASSIGN_OR_RETURN(after, ParsePageToken(query, request.page_token()));
    before = absl::FromUnixMicros(after.number);
  }
  ASSIGN_OR_RETURN(auto keys, QueryKeys(db, kListKeys, {tenant, before, after.name, size + 1}));
  v1::ListKeysResponse response;
  if (std::ssize(keys) > size) {
    keys.pop_back();
    response.set_next_page_token(MakePageToken(
        query, {absl::ToUnixMicros(FromProto(keys.back().create_time())), keys.back().name()}));
  }
  response.mutable_keys()->Add(keys.begin(), keys.end());
  return response;
}

absl::StatusOr<v1::ApiKey> RevokeKey(sql::Connection& db, const Author& author,
                                     const v1::RevokeKeyRequest& request) {
  const std::string& name = request.name();
  absl::string_view id = name;
  if (!absl::ConsumePrefix(&id, "keys/") || !IsPlainName(id)) {
    // Not repeated, since it may be the secret.
    return absl::InvalidArgumentError("a key is revoked by its name, which has the form keys/ID");
  }
  if (id == kBootstrapOwner) {
    return absl::FailedPreconditionError(
        "the bootstrap key ends when the recorders start with another in its file, or with none");
  }
  const auto revoke = [&](v1::RequestAnswer& answer) -> absl::Status {
    ASSIGN_OR_RETURN(const sql::Rows live, db.Query(kLockLiveKey, {name}));
    ASSIGN_OR_RETURN(const auto keys,
                     QueryKeys(db, kRevokeKey, {ScopeOf(author), name, author.name}));
    if (keys.empty()) return KeyNotFound(name);
    *answer.mutable_revoke_key() = keys[0];
    return live.empty() ? absl::OkStatus() : NoteKeyChange(db, author, keys[0]);
  };
  ASSIGN_OR_RETURN(const v1::RequestAnswer answer, AnswerOnce(db, author.tenant, request, revoke));
  return answer.revoke_key();
}

absl::StatusOr<v1::ApiKey> FindKey(sql::Connection& db, const std::string& sha256) {
  RETURN_IF_ERROR(CheckSha256(sha256));
  ASSIGN_OR_RETURN(const auto keys, QueryKeys(db, kFindKey, {sha256}));
  if (keys.empty()) return KeyNotFound("that key");
  return keys[0];
}

}  // namespace steadyhand::recorder
