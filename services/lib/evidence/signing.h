#pragma once

#include <map>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

struct evp_pkey_st;

// Ed25519 signatures. A key's id is the first 32 hexadecimal digits of the SHA-256 of its public
// half's 32 bytes. Everything is thread-safe.
namespace steadyhand::evidence {

// What is signed starts with its purpose, so that no signature serves for another.
inline constexpr absl::string_view kLedgerPurpose = "steadyhand ledger entry\n";

class SigningKey {
 public:
  static absl::StatusOr<SigningKey> Generate();
  // No error repeats the text.
  static absl::StatusOr<SigningKey> FromPem(absl::string_view pem);

  const std::string& id() const { return id_; }
  std::string PrivatePem() const;
  std::string PublicPem() const;
  absl::StatusOr<std::string> Sign(absl::string_view purpose, absl::string_view bytes) const;

 private:
  explicit SigningKey(std::shared_ptr<evp_pkey_st> key);

  std::shared_ptr<evp_pkey_st> key_;
  std::string id_;
};

// The keys that somebody trusts.
class PublicKeys {
 public:
  // Adds each key in the text. INVALID_ARGUMENT if it has none, or one that is not Ed25519.
  absl::Status AddPem(absl::string_view pem);

  // NOT_FOUND if the key is not among these, and DATA_LOSS if the signature is not that key's.
  absl::Status Verify(const std::string& key_id, absl::string_view purpose, absl::string_view bytes,
                      absl::string_view signature) const;

 private:
  // By id.
  std::map<std::string, std::shared_ptr<evp_pkey_st>> keys_;
};

}  // namespace steadyhand::evidence
