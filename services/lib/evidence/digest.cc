#include "services/lib/evidence/digest.h"

#include <cstdlib>

#include <absl/strings/escaping.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

namespace steadyhand::evidence {

Digest::Digest() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) { Start(); }

void Digest::Start() {
  if (!context_ || EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) != 1) std::abort();
}

void Digest::Add(absl::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
}

std::string Digest::Finish() {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  EVP_DigestFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  Start();
  return absl::BytesToHexString(digest);
}

}  // namespace steadyhand::evidence
