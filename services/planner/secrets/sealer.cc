#include "services/planner/secrets/sealer.h"

#include <cstdlib>
#include <memory>
#include <optional>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <openssl/evp.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/hmac.h"
#include "services/lib/base/text_file.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kShortestKey = 32;
constexpr size_t kMaxKeyFileBytes = 8192;

// Sealed bytes are the format, the nonce, the ciphertext and the tag.
constexpr char kSealFormat = 1;
constexpr int kNonceBytes = 12;
constexpr int kTagBytes = 16;

const unsigned char* Bytes(absl::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// These calls fail only for want of memory.
void Require(bool succeeded) {
  if (!succeeded) std::abort();
}

// Each session has a key of its own, which binds the bytes to it.
std::string KeyOfSession(const std::string& key, const wire::SessionKey& session) {
  return Hmac(
      key, absl::StrCat("seal ", session.tenant().size(), " ", session.tenant(), session.name()));
}

// Encrypts and fills an empty `tag`, or decrypts and checks a given one.
std::optional<std::string> Gcm(absl::string_view key, absl::string_view nonce,
                               absl::string_view input, std::string& tag) {
  const bool encrypt = tag.empty();
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                              EVP_CIPHER_CTX_free);
  EVP_CIPHER_CTX* gcm = owner.get();
  std::string output(input.size(), '\0');
  auto* out = reinterpret_cast<unsigned char*>(output.data());
  int written = 0;
  Require(gcm != nullptr);
  Require(EVP_CipherInit(gcm, EVP_aes_256_gcm(), Bytes(key), Bytes(nonce), encrypt ? 1 : 0) == 1);
  Require(EVP_CipherUpdate(gcm, out, &written, Bytes(input), static_cast<int>(input.size())) == 1);
  tag.resize(kTagBytes);
  if (!encrypt) Require(EVP_CIPHER_CTX_ctrl(gcm, EVP_CTRL_GCM_SET_TAG, kTagBytes, tag.data()) == 1);
  if (EVP_CipherFinal_ex(gcm, out + written, &written) != 1) return std::nullopt;
  if (encrypt) Require(EVP_CIPHER_CTX_ctrl(gcm, EVP_CTRL_GCM_GET_TAG, kTagBytes, tag.data()) == 1);
  return output;
}

}  // namespace

absl::StatusOr<Sealer> Sealer::Load(const std::string& key_file) {
  if (key_file.empty()) {
    return absl::FailedPreconditionError(
        "the planner has no key to seal secrets with: set secrets.sealing_key_file");
  }
  const absl::StatusOr<std::string> text = ReadTextFile(key_file, kMaxKeyFileBytes);
  if (!text.ok()) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot read the sealing key: ", text.status().message()));
  }
  Sealer sealer;
  for (const NumberedLine& line : FilledLines(*text)) {
    if (line.text.size() < kShortestKey) {
      return absl::FailedPreconditionError(absl::StrCat(key_file, ":", line.number,
                                                        ": each line is a sealing key of at least ",
                                                        kShortestKey, " random characters"));
    }
    sealer.keys_.emplace_back(line.text);
  }
  if (sealer.keys_.empty())
    return absl::FailedPreconditionError(key_file + " holds no sealing key");
  return sealer;
}

std::string Sealer::Seal(const wire::SessionKey& session, absl::string_view plain) const {
  const std::string nonce = absl::HexStringToBytes(RandomHex(kNonceBytes));
  std::string tag;
  const std::optional<std::string> secret =
      Gcm(KeyOfSession(keys_.front(), session), nonce, plain, tag);
  if (!secret) std::abort();
  return kSealFormat + nonce + *secret + tag;
}

absl::StatusOr<std::string> Sealer::Open(const wire::SessionKey& session,
                                         absl::string_view sealed) const {
  if (LooksSealed(sealed)) {
    const absl::string_view nonce = sealed.substr(1, kNonceBytes);
    std::string tag(sealed.substr(sealed.size() - kTagBytes));
    sealed.remove_prefix(1 + kNonceBytes);
    sealed.remove_suffix(kTagBytes);
    for (const std::string& key : keys_) {
      if (auto plain = Gcm(KeyOfSession(key, session), nonce, sealed, tag))
        return *std::move(plain);
    }
  }
  return absl::FailedPreconditionError(
      "no sealing key of this planner opens the session's secrets");
}

bool Sealer::LooksSealed(absl::string_view bytes) {
  return bytes.size() >= 1 + kNonceBytes + kTagBytes && bytes.front() == kSealFormat;
}

std::string Sealer::Digest(absl::string_view bytes) const {
  return absl::BytesToHexString(Hmac(keys_.front(), absl::StrCat("digest ", bytes)));
}

}  // namespace steadyhand::planner
