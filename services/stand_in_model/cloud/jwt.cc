#include "services/stand_in_model/cloud/jwt.h"

#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include "services/lib/base/status.h"

namespace steadyhand::stand_in {
namespace {

bool IsSignedBy(const PublicKey& key, absl::string_view text, absl::string_view signature) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  const auto bytes = [](absl::string_view view) {
    return reinterpret_cast<const unsigned char*>(view.data());
  };
  return EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
         EVP_DigestVerify(context.get(), bytes(signature), signature.size(), bytes(text),
                          text.size()) == 1;
}

}  // namespace

absl::StatusOr<PublicKey> ParsePublicKey(absl::string_view pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  PublicKey key(PEM_read_bio_PUBKEY(input.get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
  if (key != nullptr && EVP_PKEY_is_a(key.get(), "RSA") == 1) return key;
  return absl::InvalidArgumentError("not an RSA public key in PEM (BEGIN PUBLIC KEY)");
}

absl::StatusOr<Document> VerifyJwt(absl::string_view jwt, const PublicKey& key) {
  std::vector<std::string> parts;
  for (const absl::string_view part : absl::StrSplit(jwt, '.')) {
    if (!absl::WebSafeBase64Unescape(part, &parts.emplace_back())) {
      return absl::InvalidArgumentError("Invalid JWT: not base64url");
    }
  }
  if (parts.size() != 3 || !IsSignedBy(key, jwt.substr(0, jwt.rfind('.')), parts[2])) {
    return absl::InvalidArgumentError("Invalid JWT Signature.");
  }
  ASSIGN_OR_RETURN(const Document header, ParseJson(parts[0]));
  absl::Status problem;
  Node(*header, problem).Required("alg").OneOf({"RS256"});
  RETURN_IF_ERROR(problem);
  return ParseJson(parts[1]);
}

}  // namespace steadyhand::stand_in
