#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "services/lib/likeness/pixels.h"
#include "services/lib/observation/phrases.h"
#include "steadyhand/v1/expectation.pb.h"

namespace steadyhand::likeness {

// Finds where an application shows a value again, as in "Post INV-2041?". Not thread-safe.
class EchoFinder {
 public:
  // It ends a reading early.
  void set_stop(std::stop_token stop) { stop_ = std::move(stop); }

  // The lines in `band` that read on `now` as they did on `before`, but for the substitutions. None
  // if words cannot be read.
  std::vector<Rect> Find(BitmapView before, BitmapView now, Rect band, const v1::Expect& expect);

 private:
  std::vector<observation::Phrase> Read(BitmapView pixels);

  std::stop_token stop_;
  // The last few readings, by the digest of their pixels. An echo tends to stay for several steps.
  std::map<std::string, std::vector<observation::Phrase>> readings_;
};

}  // namespace steadyhand::likeness
