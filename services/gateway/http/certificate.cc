#include "services/gateway/http/certificate.h"

#include <utility>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/rpc/pem_files.h"

namespace steadyhand::gateway {

absl::Status Certificate::Refresh() {
  if (SteadyNow() < next_look_) return absl::OkStatus();
  next_look_ = SteadyNow() + absl::Seconds(1);
  const std::filesystem::path chain = tls_dir_ / "tls.crt";
  const std::filesystem::path key = tls_dir_ / "tls.key";
  const std::string digest = Sha256Hex(ReadFile(chain).value_or("") + ReadFile(key).value_or(""));
  if (std::exchange(files_digest_, digest) == digest) return absl::OkStatus();
  RETURN_IF_ERROR(rpc::CheckKeyPair(chain, key));
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (context == nullptr || SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION) != 1 ||
      SSL_CTX_use_certificate_chain_file(context.get(), chain.c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(context.get(), key.c_str(), SSL_FILETYPE_PEM) != 1) {
    ERR_clear_error();
    return absl::InvalidArgumentError("OpenSSL refuses the certificate in " + tls_dir_.string());
  }
  context_ = std::move(context);
  return absl::OkStatus();
}

}  // namespace steadyhand::gateway
