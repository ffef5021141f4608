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
  // Valid UTF-8.
  std::string text;
  // A scalar without quotes or a tag, and no block.
  bool plain = false;
  // It has an anchor or a comment, as in "&a b #c", that may be meant as part of the text.
  bool may_be_cut = false;
  // A list's items, or a map's keys and values in turn, with those of a `<<` merged in.
  std::vector<std::shared_ptr<const Node>> children;
};

// Parses one document. Its depth and size are bounded, also with its aliases expanded. An error
// is an `ErrorAtLine`, and shows none of the text, which may hold secrets.
absl::StatusOr<std::shared_ptr<const Node>> ParseDocument(absl::string_view bytes);

}  // namespace steadyhand::config
