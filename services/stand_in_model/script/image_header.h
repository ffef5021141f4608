#pragma once

#include <optional>

#include <absl/strings/string_view.h>

namespace steadyhand::stand_in {

struct ImageHeader {
  absl::string_view media_type;
  int width = 0;
  int height = 0;
};

// What a PNG, JPEG, GIF or WebP image really is. Decodes no more of `base64` than it must.
std::optional<ImageHeader> ReadImageHeader(absl::string_view base64);

}  // namespace steadyhand::stand_in
