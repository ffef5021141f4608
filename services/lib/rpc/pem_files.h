#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

// gRPC takes any file, and then fails each connection without saying why. These say it at the
// start, as INVALID_ARGUMENT.
namespace steadyhand::rpc {

// The text of a file that holds at least one certificate.
absl::StatusOr<std::string> ReadCertificates(const std::filesystem::path& file);

// Checks that the certificate has not expired, and that the key is its own.
absl::Status CheckKeyPair(const std::filesystem::path& certificate_file,
                          const std::filesystem::path& key_file);

// Checks that the certificate has exactly this DNS name among its alternative names.
absl::Status CheckDnsName(const std::filesystem::path& certificate_file, const std::string& name);

}  // namespace steadyhand::rpc
