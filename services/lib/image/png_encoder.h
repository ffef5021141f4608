#pragma once

#include <memory>
#include <string>

#include "services/lib/image/bitmap.h"

namespace steadyhand::image {

// Turns screen pixels into PNG files, keeping its buffers between calls. Not thread-safe.
class PngEncoder {
 public:
  PngEncoder();
  ~PngEncoder();

  // An RGB picture of `source`, scaled up or down to `size`. Neither is empty. The same input
  // gives the same bytes.
  std::string Encode(BitmapView source, Size size);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace steadyhand::image
