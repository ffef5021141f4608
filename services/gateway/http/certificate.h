#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <absl/status/status.h>
#include <absl/time/time.h>
#include <openssl/types.h>

namespace steadyhand::gateway {

// A server's TLS settings, with the tls.crt and tls.key that a folder held a second ago.
// Not thread-safe.
class Certificate {
 public:
  explicit Certificate(std::filesystem::path tls_dir) : tls_dir_(std::move(tls_dir)) {}

  // After an error, the last pair that was good stays in use.
  absl::Status Refresh();
  // Null until `Refresh` has succeeded.
  SSL_CTX* context() const { return context_.get(); }

 private:
  const std::filesystem::path tls_dir_;
  absl::Time next_look_ = absl::InfinitePast();
  std::string files_digest_;
  std::shared_ptr<SSL_CTX> context_;
};

}  // namespace steadyhand::gateway
