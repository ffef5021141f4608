#include "services/lib/auth/gate.h"

#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <google/protobuf/descriptor.pb.h>
#include <grpcpp/server_context.h>

#include "services/lib/auth/roles.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/session/time.h"
#include "steadyhand/v1/planner.pb.h"
#include "steadyhand/v1/recorder.pb.h"

namespace steadyhand::auth {
namespace {

using google::protobuf::MethodDescriptor;

// A lookup that fails is slow, and holds up the call that waits for it.
constexpr absl::Duration kPauseAfterFailedLookup = absl::Seconds(5);

absl::Status Refuse(absl::string_view reason, absl::string_view message) {
  return WithReason(absl::UnauthenticatedError(message), reason);
}

// gRPC does not tell a handler its method. Null unless exactly one takes this type of request.
const MethodDescriptor* MethodTaking(const google::protobuf::Descriptor& request) {
  const MethodDescriptor* found = nullptr;
  // A request may be in another file than its service.
  const std::set<const google::protobuf::FileDescriptor*> files = {
      request.file(), v1::GetSessionRequest::descriptor()->file(),
      v1::ListSessionsRequest::descriptor()->file()};
  for (const google::protobuf::FileDescriptor* file : files) {
    for (int i = 0; i < file->service_count(); ++i) {
      const google::protobuf::ServiceDescriptor& service = *file->service(i);
      for (int j = 0; j < service.method_count(); ++j) {
        if (service.method(j)->input_type() != &request) continue;
        if (found != nullptr) return nullptr;
        found = service.method(j);
      }
    }
  }
  return found;
}

absl::Status CheckMayCall(const v1::ApiKey& key, const google::protobuf::Descriptor& request) {
  const MethodDescriptor* method = MethodTaking(request);
  const v1::Role role =
      method == nullptr ? v1::ROLE_UNSPECIFIED : method->options().GetExtension(v1::required_role);
  if (role != v1::ROLE_UNSPECIFIED) return CheckRole(key, role, method->name());
  return absl::PermissionDeniedError("no role is declared for " + request.full_name() +
                                     ", so no key may send it");
}

absl::StatusOr<std::string> DigestOfSecret(absl::string_view authorization) {
  constexpr absl::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) {
    return Refuse(reasons::kKeyMissing,
                  "this call needs an API key, in one header \"authorization: Bearer KEY\"");
  }
  return Sha256Hex(absl::StripAsciiWhitespace(authorization.substr(kScheme.size())));
}

absl::Status CheckInForce(const v1::ApiKey& key) {
  const auto ended = [&](absl::string_view reason, absl::string_view how, absl::Time time) {
    return Refuse(reason,
                  absl::StrCat("the API key ", key.name(), how,
                               absl::FormatTime(absl::RFC3339_sec, time, absl::UTCTimeZone())));
  };
  if (key.has_revoke_time()) {
    return ended(reasons::kKeyRevoked, " was revoked at ", FromProto(key.revoke_time()));
  }
  if (key.has_expire_time() && FromProto(key.expire_time()) <= absl::Now()) {
    return ended(reasons::kKeyExpired, " expired at ", FromProto(key.expire_time()));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::ApiKey> Authenticate(KeyCache& keys, const std::string& sha256) {
  absl::StatusOr<v1::ApiKey> key = keys.Find(sha256);
  if (absl::IsNotFound(key.status())) return Refuse(reasons::kKeyInvalid, "the API key is unknown");
  // Never UNAUTHENTICATED, which would have a caller give up a good key.
  if (!key.ok()) {
    return absl::UnavailableError(
        absl::StrCat("cannot check the API key: ", key.status().message()));
  }
  RETURN_IF_ERROR(CheckInForce(*key));
  return key;
}

}  // namespace

absl::Status Pass::Renew() {
  RETURN_IF_ERROR(CheckInForce(key_));
  if (keys_ == nullptr || SteadyNow() < next_lookup_) return absl::OkStatus();
  absl::Status status = Authenticate(*keys_, sha256_).status();
  if (!absl::IsUnavailable(status)) return status;
  next_lookup_ = SteadyNow() + kPauseAfterFailedLookup;
  return absl::OkStatus();
}

Gate::Gate(FindKey find, const KeyCache::Options& options, const TrafficLimits& limits)
    : keys_(find ? std::make_unique<KeyCache>(std::move(find), options) : nullptr),
      traffic_(limits) {}

absl::StatusOr<Pass> Gate::Admit(const grpc::ServerContext& context,
                                 const google::protobuf::Message& request, CallKind kind) {
  const auto& headers = context.client_metadata();
  const grpc::string_ref value =
      headers.count("authorization") == 1 ? headers.find("authorization")->second : "";
  return Admit(absl::string_view(value.data(), value.size()), request, kind);
}

absl::StatusOr<Pass> Gate::Admit(absl::string_view authorization,
                                 const google::protobuf::Message& request, CallKind kind) {
  v1::ApiKey key = KeyWithEveryRole("anonymous");
  std::string sha256;
  if (checks_keys()) {
    ASSIGN_OR_RETURN(sha256, DigestOfSecret(authorization));
    ASSIGN_OR_RETURN(key, Authenticate(*keys_, sha256));
  }
  RETURN_IF_ERROR(CheckMayCall(key, *request.GetDescriptor()));
  ASSIGN_OR_RETURN(Traffic::Place place, traffic_.Enter(key.tenant(), kind));
  return Pass(std::move(key), std::move(sha256), keys_.get(), std::move(place));
}

}  // namespace steadyhand::auth
