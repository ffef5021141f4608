#pragma once

#include <string>

#include <absl/strings/string_view.h>

namespace steadyhand {

// Raw bytes. `digest` is a name that OpenSSL knows.
std::string Hmac(absl::string_view key, absl::string_view bytes, const char* digest = "SHA256");

}  // namespace steadyhand
