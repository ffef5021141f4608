#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

namespace grpc {
class ChannelCredentials;
class ServerCredentials;
}  // namespace grpc

// How the two ends of a connection know each other. A `tls_dir` holds tls.crt, tls.key and ca.crt.
// New connections use what it held a second ago. An empty `tls_dir` means plaintext.
namespace steadyhand::rpc {

// A service's identity is this DNS name in its certificate, whatever its address.
inline constexpr char kPlannerIdentity[] = "planner.steadyhand.internal";
inline constexpr char kRecorderIdentity[] = "recorder.steadyhand.internal";
inline constexpr char kExecutorIdentity[] = "executor.steadyhand.internal";

// What a client shows and expects. The default is plaintext, and shows nothing.
struct Credentials {
  std::shared_ptr<grpc::ChannelCredentials> tls;
  // Sent with every call. It has passed `CheckKeyText`.
  std::string api_key;
  // The name that TLS asks the server for. Empty: the host that is dialled.
  std::string server_name;
};

// INVALID_ARGUMENT for a key that no header can carry. The error does not repeat the key.
absl::Status CheckKeyText(absl::string_view api_key);

// For a public port. With a `ca_file`, it must have a certificate for the host that is dialled.
absl::StatusOr<Credentials> CallerCredentials(const std::string& api_key,
                                              const std::filesystem::path& ca_file);

// For an internal port, which must prove to be `server_identity`.
absl::StatusOr<Credentials> ServiceCredentials(const std::filesystem::path& tls_dir,
                                               const std::string& server_identity);

// Fails unless the folder's certificate is that of `identity`.
absl::Status CheckIdentity(const std::filesystem::path& tls_dir, const std::string& identity);

// A public port needs no ca.crt. An internal one completes a connection only with a planner.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> PublicPortCredentials(
    const std::filesystem::path& tls_dir);
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> InternalPortCredentials(
    const std::filesystem::path& tls_dir);

}  // namespace steadyhand::rpc
