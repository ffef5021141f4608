#pragma once

#include <memory>
#include <string>
#include <vector>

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

  // The bytes that `Encode` gives, in a time that follows the rows that have changed. `changed` has
  // an entry for each row of `source`, set for all that differ from the last call's source.
  std::string EncodeChanged(BitmapView source, Size size, const std::vector<bool>& changed);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace steadyhand::image
