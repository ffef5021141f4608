#include "services/local/trust/authority.h"

#include <sys/stat.h>

#include <cerrno>
#include <functional>
#include <map>

#include <absl/strings/str_cat.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/base/status.h"

namespace steadyhand::local {
namespace {

// Values by NID, written as in OpenSSL's configuration files.
using Extensions = std::map<int, std::string>;

// A laptop's clock may be set back while its stack runs.
constexpr absl::Duration kBackdating = absl::Hours(24);

absl::Status OpenSslError(absl::string_view attempt) {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return absl::InternalError(absl::StrCat("cannot ", attempt, ": ",
                                          reason == nullptr ? "OpenSSL gave no reason" : reason));
}

absl::StatusOr<std::shared_ptr<EVP_PKEY>> NewPrivateKey() {
  std::shared_ptr<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  if (key == nullptr) return OpenSslError("make a key");
  return key;
}

bool Describe(X509* certificate, const std::string& name, EVP_PKEY* key, absl::Duration life) {
  const uint64_t serial = std::stoull(RandomHex(8), nullptr, 16);
  const auto* text = reinterpret_cast<const unsigned char*>(name.c_str());
  return X509_set_version(certificate, X509_VERSION_3) &&
         ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial) &&
         X509_gmtime_adj(X509_getm_notBefore(certificate), -absl::ToInt64Seconds(kBackdating)) &&
         X509_gmtime_adj(X509_getm_notAfter(certificate), absl::ToInt64Seconds(life)) &&
         X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName,
                                    MBSTRING_UTF8, text, -1, -1, 0) &&
         X509_set_pubkey(certificate, key);
}

bool Sign(X509* certificate, const Extensions& extensions, X509* issuer, EVP_PKEY* issuer_key) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  for (const auto& [nid, value] : extensions) {
    const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> extension(
        X509V3_EXT_conf_nid(nullptr, &context, nid, value.c_str()), X509_EXTENSION_free);
    if (extension == nullptr || !X509_add_ext(certificate, extension.get(), -1)) return false;
  }
  return X509_set_issuer_name(certificate, X509_get_subject_name(issuer)) &&
         X509_sign(certificate, issuer_key, EVP_sha256());
}

absl::Status WritePem(const std::filesystem::path& file, const std::function<int(BIO*)>& encode) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> buffer(BIO_new(BIO_s_mem()), BIO_free);
  if (buffer == nullptr || !encode(buffer.get())) return OpenSslError("encode " + file.string());
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(buffer.get(), &text);
  return WriteFile(file, {text, size}, 0600);
}

}  // namespace

absl::StatusOr<Authority> Authority::Create() {
  Authority authority;
  ASSIGN_OR_RETURN(authority.key_, NewPrivateKey());
  authority.certificate_.reset(X509_new(), X509_free);
  X509* const own = authority.certificate_.get();
  const Extensions extensions = {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                                 {NID_key_usage, "critical,keyCertSign"},
                                 {NID_subject_key_identifier, "hash"}};
  if (own == nullptr ||
      !Describe(own, "Steadyhand local " + RandomHex(8), authority.key_.get(), kLife) ||
      !Sign(own, extensions, own, authority.key_.get())) {
    return OpenSslError("make a certificate authority");
  }
  return authority;
}

absl::Status Authority::Issue(const std::string& dns_name, const std::filesystem::path& folder,
                              absl::Duration life) const {
  ASSIGN_OR_RETURN(const std::shared_ptr<EVP_PKEY> key, NewPrivateKey());
  const std::shared_ptr<X509> issued(X509_new(), X509_free);
  const Extensions extensions = {{NID_basic_constraints, "critical,CA:FALSE"},
                                 {NID_key_usage, "critical,digitalSignature"},
                                 {NID_ext_key_usage, "serverAuth,clientAuth"},
                                 {NID_authority_key_identifier, "keyid"},
                                 {NID_subject_alt_name, "DNS:" + dns_name}};
  if (issued == nullptr || !Describe(issued.get(), dns_name, key.get(), life) ||
      !Sign(issued.get(), extensions, certificate_.get(), key_.get())) {
    return OpenSslError("make a certificate for " + dns_name);
  }
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
    return absl::ErrnoToStatus(errno, "cannot create " + folder.string());
  }
  RETURN_IF_ERROR(WritePem(folder / "tls.key", [&](BIO* out) {
    return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  }));
  RETURN_IF_ERROR(WritePem(folder / "tls.crt",
                           [&](BIO* out) { return PEM_write_bio_X509(out, issued.get()); }));
  return WritePem(folder / "ca.crt",
                  [&](BIO* out) { return PEM_write_bio_X509(out, certificate_.get()); });
}

}  // namespace steadyhand::local
