#pragma once

#include <string>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "services/lib/config/document.h"

namespace steadyhand::config {

// Where a value stands in a document. Its errors read "LINE: path: cause".
struct Place {
  Place Below(const Node& key) const;
  Place AtItem(const Node& item, size_t index) const;

  absl::Status Error(absl::string_view cause) const;
  // For a `cause` that may have `Shown` the text of `node`.
  absl::Status Error(const Node& node, absl::string_view cause) const;
  absl::Status Repeated(int first_line) const;
  // Checks for a scalar or a map.
  absl::Status Expect(const Node& node, Node::Kind kind) const;

  int line = 1;
  // The keys that lead here.
  std::string path;
  // A slip can make a secret's value part of any key or value near it, so errors show none.
  bool near_secret = false;
};

}  // namespace steadyhand::config
