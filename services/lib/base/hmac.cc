#include "services/lib/base/hmac.h"

#include <array>
#include <cstdlib>

#include <openssl/evp.h>
#include <openssl/hmac.h>

namespace steadyhand {

std::string Hmac(absl::string_view key, absl::string_view bytes, const char* digest) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> mac{};
  unsigned size = 0;
  // It fails only for want of memory, and nothing may go out with a wrong signature.
  if (HMAC(EVP_get_digestbyname(digest), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), mac.data(),
           &size) == nullptr) {
    std::abort();
  }
  return {mac.begin(), mac.begin() + size};
}

}  // namespace steadyhand
