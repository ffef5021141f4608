#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

namespace steadyhand::secrets {

// Time-based one-time passwords, as in RFC 6238.
struct Totp {
  // Reads a base32 seed or an otpauth://totp/ URI. No error quotes it.
  static absl::StatusOr<Totp> Parse(absl::string_view seed);

  std::string CodeAt(absl::Time time) const;

  // As it was written, without the rest of a URI.
  std::string base32;
  std::string key;
  std::string algorithm = "SHA1";
  int digits = 6;
  int period_seconds = 30;
};

}  // namespace steadyhand::secrets
