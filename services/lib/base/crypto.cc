#include "services/lib/base/crypto.h"

#include <cstdlib>

#include <absl/strings/escaping.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

namespace steadyhand {

std::string Sha256Hex(absl::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString(digest);
}

std::string RandomHex(int bytes) {
  std::string random(bytes, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(random.data()), bytes) != 1) std::abort();
  return absl::BytesToHexString(random);
}

}  // namespace steadyhand
