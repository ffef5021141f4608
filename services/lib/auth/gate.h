#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>

#include "services/lib/auth/key_cache.h"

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
  Pass(v1::ApiKey key, std::string sha256, KeyCache* keys)
      : key_(std::move(key)), sha256_(std::move(sha256)), keys_(keys) {}

  v1::ApiKey key_;
  std::string sha256_;
  KeyCache* keys_;
  absl::Time next_lookup_ = absl::InfinitePast();
};

// Decides who may make a public call. A handler learns its tenant nowhere else. Thread-safe, and
// outlives its passes.
class Gate {
 public:
  // With no `find`, authentication is off: every caller is "anonymous", of the default tenant.
  explicit Gate(FindKey find, const KeyCache::Options& options = {});

  bool checks_keys() const { return keys_ != nullptr; }

  // The request's type tells the method, and the method's `required_role` what it takes.
  // UNAUTHENTICATED: no valid key. PERMISSION_DENIED: not that role. UNAVAILABLE: cannot tell.
  absl::StatusOr<Pass> Admit(const grpc::ServerContext& context,
                             const google::protobuf::Message& request);
  // The same, given the value of the "authorization" header.
  absl::StatusOr<Pass> Admit(absl::string_view authorization,
                             const google::protobuf::Message& request);

 private:
  std::unique_ptr<KeyCache> keys_;
};

}  // namespace steadyhand::auth
