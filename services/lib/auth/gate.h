#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>

#include "services/lib/auth/key_cache.h"
#include "services/lib/auth/traffic.h"

namespace grpc {
class ServerContext;
}  // namespace grpc

namespace steadyhand::auth {

// Says that one call was let in, and whose it is. Not thread-safe.
class Pass {
 public:
  const v1::ApiKey& key() const { return key_; }

  // For a call that lasts: fails once its key has expired or been revoked. While that cannot be
  // found out, the call goes on. Cheap enough for every turn of a loop.
  absl::Status Renew();

 private:
  friend class Gate;
  Pass(v1::ApiKey key, std::string sha256, KeyCache* keys, Traffic::Place place)
      : key_(std::move(key)), sha256_(std::move(sha256)), keys_(keys), place_(std::move(place)) {}

  v1::ApiKey key_;
  std::string sha256_;
  KeyCache* keys_;
  Traffic::Place place_;
  absl::Time next_lookup_ = absl::InfinitePast();
};

// Decides who may make a public call. A handler learns its tenant nowhere else. Thread-safe, and
// outlives its passes.
class Gate {
 public:
  // With no `find`, authentication is off: every caller is "anonymous", of the default tenant.
  explicit Gate(FindKey find, const KeyCache::Options& options = {},
                const TrafficLimits& limits = {});

  bool checks_keys() const { return keys_ != nullptr; }

  // The request's type tells the method, and the method's `required_role` what it takes.
  // UNAUTHENTICATED: no valid key. PERMISSION_DENIED: not that role. UNAVAILABLE: cannot tell.
  // RESOURCE_EXHAUSTED: its tenant asks too much.
  absl::StatusOr<Pass> Admit(const grpc::ServerContext& context,
                             const google::protobuf::Message& request,
                             CallKind kind = CallKind::kCall);
  // The same, given the value of the "authorization" header.
  absl::StatusOr<Pass> Admit(absl::string_view authorization,
                             const google::protobuf::Message& request,
                             CallKind kind = CallKind::kCall);

 private:
  std::unique_ptr<KeyCache> keys_;
  Traffic traffic_;
};

}  // namespace steadyhand::auth
