#pragma once

#include <optional>
#include <string>

#include <absl/strings/string_view.h>

// Signatures, tokens and bookmarks hold all that is needed to check them, so they outlive the
// process that made them. There is no secret: a seal only tells the stand-in's from damaged ones.
namespace steadyhand::stand_in {

inline constexpr size_t kDigestLength = 16;

// A short hash, in hexadecimal.
std::string Digest(absl::string_view bytes);

// In hexadecimal, which is also valid base64 if the payload's length is even.
std::string Seal(absl::string_view purpose, absl::string_view payload);
// The payload, if `sealed` is unchanged and was made for this purpose.
std::optional<std::string> Unseal(absl::string_view purpose, absl::string_view sealed);

}  // namespace steadyhand::stand_in
