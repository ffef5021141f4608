#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <openssl/types.h>

namespace steadyhand::local {

// A certificate authority whose key exists only in this process.
class Authority {
 public:
  // Longer than any stack runs.
  static constexpr absl::Duration kLife = absl::Hours(24 * 3650);

  static absl::StatusOr<Authority> Create();

  // Makes a key, and a certificate for that DNS name as a server and as a client. Writes them as
  // tls.key and tls.crt, beside this authority's ca.crt. The folder is made if it is missing.
  absl::Status Issue(const std::string& dns_name, const std::filesystem::path& folder,
                     absl::Duration life = kLife) const;

 private:
  Authority() = default;

  std::shared_ptr<EVP_PKEY> key_;
  std::shared_ptr<X509> certificate_;
};

}  // namespace steadyhand::local
