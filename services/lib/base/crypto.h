#pragma once

#include <string>

#include <absl/strings/string_view.h>

namespace steadyhand {

// In lower-case hexadecimal.
std::string Sha256Hex(absl::string_view bytes);

// `bytes` bytes from a secure generator, in lower-case hexadecimal.
std::string RandomHex(int bytes);

}  // namespace steadyhand
