#include "services/stand_in_model/script/seal.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"

namespace steadyhand::stand_in {

std::string Digest(absl::string_view bytes) { return Sha256Hex(bytes).substr(0, kDigestLength); }

std::string Seal(absl::string_view purpose, absl::string_view payload) {
  return absl::BytesToHexString(payload) + Digest(absl::StrCat(purpose, ":", payload));
}

std::optional<std::string> Unseal(absl::string_view purpose, absl::string_view sealed) {
  if (sealed.size() < kDigestLength || !std::ranges::all_of(sealed, absl::ascii_isxdigit)) {
    return std::nullopt;
  }
  std::string payload = absl::HexStringToBytes(sealed.substr(0, sealed.size() - kDigestLength));
  if (Seal(purpose, payload) != sealed) return std::nullopt;
  return payload;
}

}  // namespace steadyhand::stand_in
