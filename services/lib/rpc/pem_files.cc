#include "services/lib/rpc/pem_files.h"

#include <memory>

#include <absl/strings/str_cat.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"

namespace steadyhand::rpc {
namespace {

namespace fs = std::filesystem;

using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
using PrivateKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;

absl::Status BadFile(const fs::path& file, absl::string_view problem) {
  // What OpenSSL has queued would be blamed on this thread's next connection.
  ERR_clear_error();
  return absl::InvalidArgumentError(absl::StrCat(file.string(), " ", problem));
}

absl::StatusOr<std::string> ReadPem(const fs::path& file) {
  constexpr size_t kMaxPemBytes = 4 << 20;
  absl::StatusOr<std::string> text = ReadFile(file, kMaxPemBytes);
  if (!text.ok()) return absl::InvalidArgumentError(text.status().message());
  // gRPC and OpenSSL open these files themselves, so nothing can be decoded for them.
  if (text->starts_with("\xFF\xFE") || text->starts_with("\xFE\xFF")) {
    return BadFile(file, "is in UTF-16. Save it as UTF-8");
  }
  return text;
}

Bio ReaderOf(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

// Without it, OpenSSL would ask at the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

absl::StatusOr<Certificate> FirstCertificate(const fs::path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadPem(file));
  Certificate certificate(PEM_read_bio_X509(ReaderOf(text).get(), nullptr, NoPassword, nullptr),
                          X509_free);
  if (certificate == nullptr) return BadFile(file, "holds no certificate in PEM form");
  return certificate;
}

}  // namespace

absl::StatusOr<std::string> ReadCertificates(const fs::path& file) {
  RETURN_IF_ERROR(FirstCertificate(file).status());
  return ReadPem(file);
}

absl::Status CheckKeyPair(const fs::path& certificate_file, const fs::path& key_file) {
  ASSIGN_OR_RETURN(const Certificate certificate, FirstCertificate(certificate_file));
  if (X509_cmp_current_time(X509_get0_notAfter(certificate.get())) <= 0) {
    return BadFile(certificate_file, "has expired");
  }
  ASSIGN_OR_RETURN(const std::string text, ReadPem(key_file));
  const PrivateKey key(PEM_read_bio_PrivateKey(ReaderOf(text).get(), nullptr, NoPassword, nullptr),
                       EVP_PKEY_free);
  if (key == nullptr) return BadFile(key_file, "holds no unencrypted private key in PEM form");
  if (X509_check_private_key(certificate.get(), key.get()) != 1) {
    return BadFile(key_file, "is not the key of " + certificate_file.string());
  }
  return absl::OkStatus();
}

absl::Status CheckDnsName(const fs::path& certificate_file, const std::string& name) {
  ASSIGN_OR_RETURN(const Certificate certificate, FirstCertificate(certificate_file));
  constexpr unsigned kExact = X509_CHECK_FLAG_NO_WILDCARDS | X509_CHECK_FLAG_NEVER_CHECK_SUBJECT;
  if (X509_check_host(certificate.get(), name.data(), name.size(), kExact, nullptr) != 1) {
    return BadFile(certificate_file, "lacks the DNS name " + name);
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::rpc
