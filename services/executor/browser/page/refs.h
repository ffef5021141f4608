#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "services/executor/browser/page/document.h"

namespace steadyhand::executor::browser {

// The names, such as "ref_7", that a session has been told for elements. None is used twice.
class Refs {
 public:
  // The same for the same node of the same document.
  std::string Name(const Document& document, int node);
  // INVALID_ARGUMENT if it names nothing that is in the page now.
  absl::StatusOr<Element> Find(Page& page, const std::string& ref) const;

 private:
  // A document's identity, and a node of it.
  using Place = std::pair<std::string, int>;

  std::map<Place, int64_t> numbers_;
  std::map<int64_t, Place> places_;
  int64_t count_ = 0;
};

}  // namespace steadyhand::executor::browser
