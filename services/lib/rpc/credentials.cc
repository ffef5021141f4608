#include "services/lib/rpc/credentials.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/security/tls_credentials_options.h>

#include "services/lib/base/status.h"
#include "services/lib/rpc/pem_files.h"

namespace steadyhand::rpc {
namespace {

namespace fs = std::filesystem;
namespace experimental = grpc::experimental;

constexpr char kCertificateFile[] = "tls.crt";
constexpr char kKeyFile[] = "tls.key";
constexpr char kAuthorityFile[] = "ca.crt";
constexpr unsigned kReloadSeconds = 1;

// Runs once the peer's chain has been verified. Unlike gRPC's check of a host name, it accepts no
// wildcard and no common name, and works for clients too.
class IdentityVerifier final : public experimental::ExternalCertificateVerifier {
 public:
  explicit IdentityVerifier(std::string identity) : identity_(std::move(identity)) {}

  bool Verify(experimental::TlsCustomVerificationCheckRequest* request,
              std::function<void(grpc::Status)> /*later*/, grpc::Status* verdict) override {
    const auto matches = [&](grpc::string_ref name) { return name == identity_; };
    *verdict = std::ranges::any_of(request->dns_names(), matches)
                   ? grpc::Status::OK
                   : grpc::Status(grpc::StatusCode::UNAUTHENTICATED,
                                  "the peer's certificate is not that of " + identity_);
    return true;
  }
  void Cancel(experimental::TlsCustomVerificationCheckRequest*) override {}

 private:
  const std::string identity_;
};

// Comes before the options are made, since gRPC frees only those that become credentials.
absl::Status CheckInternalFiles(const fs::path& tls_dir) {
  RETURN_IF_ERROR(CheckKeyPair(tls_dir / kCertificateFile, tls_dir / kKeyFile));
  return ReadCertificates(tls_dir / kAuthorityFile).status();
}

// Sets up either end of an internal connection.
void RequirePeer(experimental::TlsCredentialsOptions& options, const fs::path& tls_dir,
                 const std::string& identity) {
  options.set_certificate_provider(std::make_shared<experimental::FileWatcherCertificateProvider>(
      tls_dir / kKeyFile, tls_dir / kCertificateFile, tls_dir / kAuthorityFile, kReloadSeconds));
  options.watch_root_certs();
  options.watch_identity_key_cert_pairs();
  options.set_certificate_verifier(
      experimental::ExternalCertificateVerifier::Create<IdentityVerifier>(identity));
}

}  // namespace

absl::Status CheckKeyText(absl::string_view api_key) {
  constexpr size_t kLongestKey = 1024;
  if (api_key.size() <= kLongestKey && std::ranges::all_of(api_key, absl::ascii_isprint)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat("an API key is one line of at most ", kLongestKey,
                                                 " printable ASCII characters"));
}

absl::StatusOr<Credentials> CallerCredentials(const std::string& api_key, const fs::path& ca_file) {
  RETURN_IF_ERROR(CheckKeyText(api_key));
  if (ca_file.empty()) return Credentials{.api_key = api_key};
  grpc::SslCredentialsOptions options;
  ASSIGN_OR_RETURN(options.pem_root_certs, ReadCertificates(ca_file));
  return Credentials{.tls = grpc::SslCredentials(options), .api_key = api_key};
}

absl::StatusOr<Credentials> ServiceCredentials(const fs::path& tls_dir,
                                               const std::string& server_identity) {
  if (tls_dir.empty()) return Credentials{};
  RETURN_IF_ERROR(CheckInternalFiles(tls_dir));
  experimental::TlsChannelCredentialsOptions options;
  RequirePeer(options, tls_dir, server_identity);
  options.set_check_call_host(false);
  return Credentials{.tls = experimental::TlsCredentials(options), .server_name = server_identity};
}

absl::Status CheckIdentity(const fs::path& tls_dir, const std::string& identity) {
  return tls_dir.empty() ? absl::OkStatus() : CheckDnsName(tls_dir / kCertificateFile, identity);
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> PublicPortCredentials(
    const fs::path& tls_dir) {
  if (tls_dir.empty()) return grpc::InsecureServerCredentials();
  RETURN_IF_ERROR(CheckKeyPair(tls_dir / kCertificateFile, tls_dir / kKeyFile));
  experimental::TlsServerCredentialsOptions options(
      std::make_shared<experimental::FileWatcherCertificateProvider>(
          tls_dir / kKeyFile, tls_dir / kCertificateFile, kReloadSeconds));
  options.watch_identity_key_cert_pairs();
  return experimental::TlsServerCredentials(options);
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> InternalPortCredentials(
    const fs::path& tls_dir) {
  if (tls_dir.empty()) return grpc::InsecureServerCredentials();
  RETURN_IF_ERROR(CheckInternalFiles(tls_dir));
  experimental::TlsServerCredentialsOptions options(nullptr);
  RequirePeer(options, tls_dir, kPlannerIdentity);
  options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  return experimental::TlsServerCredentials(options);
}

}  // namespace steadyhand::rpc
