#include "services/lib/evidence/signing.h"

#include <absl/functional/function_ref.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/text.h"

namespace steadyhand::evidence {
namespace {

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Context = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;
using Key = std::shared_ptr<EVP_PKEY>;

const unsigned char* AsOctets(absl::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

// Without it, OpenSSL would ask for an encrypted key's password on the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

// Null unless `read` finds an Ed25519 key.
Key ReadKey(absl::string_view pem, decltype(&PEM_read_bio_PUBKEY) read) {
  const Bio source(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  Key key(source ? read(source.get(), nullptr, NoPassword, nullptr) : nullptr, EVP_PKEY_free);
  ERR_clear_error();
  return key && EVP_PKEY_get_id(key.get()) == EVP_PKEY_ED25519 ? key : nullptr;
}

std::string Written(absl::FunctionRef<void(BIO*)> write) {
  const Bio sink(BIO_new(BIO_s_mem()), BIO_free);
  write(sink.get());
  char* data = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(sink.get(), &data));
  return {data, size};
}

std::string IdOf(const Key& key) {
  std::string raw(32, '\0');
  size_t size = raw.size();
  EVP_PKEY_get_raw_public_key(key.get(), reinterpret_cast<unsigned char*>(raw.data()), &size);
  return Sha256Hex(raw).substr(0, 32);
}

}  // namespace

SigningKey::SigningKey(Key key) : key_(std::move(key)), id_(IdOf(key_)) {}

absl::StatusOr<SigningKey> SigningKey::Generate() {
  Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free);
  if (key == nullptr) return absl::InternalError("OpenSSL cannot make an Ed25519 key");
  return SigningKey(std::move(key));
}

absl::StatusOr<SigningKey> SigningKey::FromPem(absl::string_view pem) {
  Key key = ReadKey(pem, PEM_read_bio_PrivateKey);
  if (key != nullptr) return SigningKey(std::move(key));
  return absl::InvalidArgumentError(
      "it is not an unencrypted Ed25519 private key in PEM form. "
      "`openssl genpkey -algorithm ed25519` makes one");
}

std::string SigningKey::PrivatePem() const {
  return Written([&](BIO* sink) {
    PEM_write_bio_PrivateKey(sink, key_.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

std::string SigningKey::PublicPem() const {
  return Written([&](BIO* sink) { PEM_write_bio_PUBKEY(sink, key_.get()); });
}

absl::StatusOr<std::string> SigningKey::Sign(absl::string_view purpose,
                                             absl::string_view bytes) const {
  const std::string message = absl::StrCat(purpose, bytes);
  const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(64, '\0');
  size_t size = signature.size();
  if (context && EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key_.get()) == 1 &&
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     AsOctets(message), message.size()) == 1) {
    return signature;
  }
  ERR_clear_error();
  return absl::InternalError("OpenSSL cannot sign");
}

absl::Status PublicKeys::AddPem(absl::string_view pem) {
  constexpr absl::string_view kStart = "-----BEGIN ";
  const std::vector<absl::string_view> blocks = absl::StrSplit(pem, kStart);
  if (blocks.size() < 2) return absl::InvalidArgumentError("it holds no key in PEM form");
  for (size_t i = 1; i < blocks.size(); ++i) {
    Key key = ReadKey(absl::StrCat(kStart, blocks[i]), PEM_read_bio_PUBKEY);
    if (key == nullptr) {
      return absl::InvalidArgumentError(
          absl::StrCat("its key number ", i,
                       " is not an Ed25519 public key. `openssl pkey -pubout` gives the public "
                       "half of a private one"));
    }
    keys_.emplace(IdOf(key), key);
  }
  return absl::OkStatus();
}

absl::Status PublicKeys::Verify(const std::string& key_id, absl::string_view purpose,
                                absl::string_view bytes, absl::string_view signature) const {
  const auto found = keys_.find(key_id);
  if (found == keys_.end()) {
    return absl::NotFoundError(absl::StrCat("it names the key ", Quote(Abbreviate(key_id, 64)),
                                            ", which is not among the public keys given"));
  }
  const std::string message = absl::StrCat(purpose, bytes);
  const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (context &&
      EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, found->second.get()) == 1 &&
      EVP_DigestVerify(context.get(), AsOctets(signature), signature.size(), AsOctets(message),
                       message.size()) == 1) {
    return absl::OkStatus();
  }
  ERR_clear_error();
  return absl::DataLossError("its signature is not that of the key " + key_id);
}

}  // namespace steadyhand::evidence
