#include "clients/cli/keys.h"

#include <iostream>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "clients/cli/connection.h"
#include "clients/cli/terminal.h"
#include "services/lib/auth/roles.h"
#include "services/lib/base/text.h"
#include "services/lib/session/time.h"
#include "steadyhand/v1/keys.grpc.pb.h"

namespace steadyhand::cli {
namespace {

using KeyService = Connection<v1::Keys>;

std::string KeyTable(const std::vector<v1::ApiKey>& keys) {
  const auto cell = [](const std::string& text) { return OneLine(text, std::string::npos); };
  std::vector<std::vector<std::string>> rows = {
      {"KEY", "TENANT", "OWNER", "ROLES", "EXPIRES", "STATE"}};
  for (const v1::ApiKey& key : keys) {
    const char* state = FromProto(key.expire_time()) > absl::Now() ? "valid" : "expired";
    rows.push_back({cell(key.name()), cell(key.tenant()), cell(key.owner()), auth::RoleNames(key),
                    FormatLocalTime(FromProto(key.expire_time())),
                    key.has_revoke_time() ? "revoked" : state});
  }
  return FormatTable(rows);
}

}  // namespace

absl::Status CreateKey(const KeyOptions& options) {
  v1::CreateKeyRequest request;
  request.set_tenant(options.tenant);
  request.set_owner(options.owner);
  for (const std::string& name : options.roles) {
    ASSIGN_OR_RETURN(const v1::Role role, auth::ParseRole(name));
    request.add_roles(role);
  }
  if (!options.expires.empty()) {
    const std::optional<absl::Duration> life = ParseSpan(options.expires);
    if (!life) {
      return absl::InvalidArgumentError("--expires takes a time such as 90d or 12h, not " +
                                        Quote(options.expires));
    }
    *request.mutable_ttl() = ToProto(*life);
  }
  request.set_request_id(RequestIdOr(options.request_id));
  ASSIGN_OR_RETURN(const Target target, options.location.FindRecorder());
  ASSIGN_OR_RETURN(const auto made, KeyService(target).Call(&KeyService::Stub::CreateKey, request));
  const std::string name = Printable(made.key().name());
  if (made.secret().empty()) {
    return absl::AlreadyExistsError(absl::StrCat(
        "this request has already made ", name, ", whose secret is given only once. If you do not ",
        "have it, revoke that key and make another"));
  }
  if (options.json) return PrintJson(made);
  std::cout << Printable(made.secret()) << '\n' << std::flush;
  Note(absl::StrCat("This is ", name, ", valid until ",
                    FormatLocalTime(FromProto(made.key().expire_time())),
                    ". It cannot be shown again."));
  return absl::OkStatus();
}

absl::Status ListKeys(const KeyOptions& options) {
  ASSIGN_OR_RETURN(const Target target, options.location.FindRecorder());
  const KeyService service(target);
  v1::ListKeysRequest request;
  request.set_tenant(options.tenant);
  std::vector<v1::ApiKey> keys;
  do {
    ASSIGN_OR_RETURN(const auto page, service.Call(&KeyService::Stub::ListKeys, request));
    keys.insert(keys.end(), page.keys().begin(), page.keys().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  if (options.json) {
    for (const v1::ApiKey& key : keys) RETURN_IF_ERROR(PrintJson(key));
  } else {
    std::cout << (keys.empty() ? "No keys.\n" : KeyTable(keys));
  }
  return absl::OkStatus();
}

absl::Status RevokeKey(const KeyOptions& options) {
  v1::RevokeKeyRequest request;
  request.set_name(absl::StrContains(options.name, '/') ? options.name : "keys/" + options.name);
  request.set_request_id(RequestIdOr(options.request_id));
  ASSIGN_OR_RETURN(const Target target, options.location.FindRecorder());
  ASSIGN_OR_RETURN(const v1::ApiKey key,
                   KeyService(target).Call(&KeyService::Stub::RevokeKey, request));
  if (options.json) return PrintJson(key);
  std::cout << "Revoked " << Printable(key.name()) << ", of " << Printable(key.owner()) << ".\n";
  return absl::OkStatus();
}

}  // namespace steadyhand::cli
