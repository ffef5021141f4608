#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

namespace steadyhand::config {

// A value of a YAML or JSON document. Scalars have no type yet: they are the text as written.
struct Node {
  enum class Kind { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  int line = 1;
  std::string text;
  // A list's items, or a map's keys and values in turn.
  std::vector<std::shared_ptr<const Node>> children;
};

// Parses one document. Its depth and size are bounded, also with its aliases expanded.
absl::StatusOr<std::shared_ptr<const Node>> ParseDocument(absl::string_view bytes);

// An error that reads "LINE: cause", as all of `ParseDocument`'s do.
absl::Status ErrorAt(int line, absl::string_view cause);

}  // namespace steadyhand::config
