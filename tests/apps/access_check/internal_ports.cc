#include <iostream>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/tls_credentials_options.h>

#include "services/lib/base/status.h"
#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/executor.pb.h"
#include "steadyhand/internal/v1/journal.pb.h"
#include "tests/apps/access_check/any_call.h"
#include "tests/apps/access_check/checks.h"

namespace steadyhand::access_check {
namespace {

rpc::Credentials TlsWithoutCertificate() {
  namespace experimental = grpc::experimental;
  experimental::TlsChannelCredentialsOptions options;
  options.set_verify_server_certs(false);
  options.set_check_call_host(false);
  options.set_certificate_verifier(std::make_shared<experimental::NoOpCertificateVerifier>());
  return {.tls = experimental::TlsCredentials(options)};
}

bool DoubtsIdentity(const absl::StatusOr<std::string>& answer) {
  return absl::StrContains(answer.status().message(), "certificate is not that of");
}

absl::Status CheckClosed(const std::string& address, const std::string& identity,
                         const google::protobuf::ServiceDescriptor& service,
                         const std::string& tls_dir, Tally& tally) {
  ASSIGN_OR_RETURN(const rpc::Credentials executor, rpc::ServiceCredentials(tls_dir, identity));
  // A port that is merely out of reach would pass. So first see that it shows a certificate from
  // our authority, by expecting another's name, and that this is the right one.
  ASSIGN_OR_RETURN(const rpc::Credentials mistaken, rpc::ServiceCredentials(tls_dir, "nobody"));
  const auto as_mistaken = CallAny(address, mistaken, *service.method(0), "");
  if (!DoubtsIdentity(as_mistaken) ||
      DoubtsIdentity(CallAny(address, executor, *service.method(0), ""))) {
    return absl::UnavailableError(
        absl::StrCat(address, " did not show itself to be ", identity, ": ", Show(as_mistaken)));
  }
  for (const auto& [who, credentials] : {std::pair{"an executor's certificate", executor},
                                         {"no certificate", TlsWithoutCertificate()},
                                         {"plaintext", {}}}) {
    for (const Method* method : MethodsOf(service)) {
      const auto answer = CallAny(address, credentials, *method, "");
      // Whatever a handler answers has a reason.
      tally.Expect(absl::IsUnavailable(answer.status()) && ReasonOf(answer.status()).empty(),
                   absl::StrCat(method->full_name(), " must refuse ", who), Show(answer));
    }
  }
  std::cout << "checked " << service.full_name() << '\n';
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckInternalPorts(const InternalPorts& ports, Tally& tally) {
  RETURN_IF_ERROR(CheckClosed(ports.journal, rpc::kRecorderIdentity,
                              *wire::SubmitRequest::descriptor()->file()->service(0),
                              ports.executor_tls_dir, tally));
  return CheckClosed(ports.executor, rpc::kExecutorIdentity,
                     *wire::AcquireRequest::descriptor()->file()->service(0),
                     ports.executor_tls_dir, tally);
}

}  // namespace steadyhand::access_check
