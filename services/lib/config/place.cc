#include "services/lib/config/place.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "services/lib/base/text.h"
#include "services/lib/base/text_file.h"
#include "services/lib/config/spelling.h"

namespace steadyhand::config {

Place Place::Below(const Node& key) const {
  return {key.line, absl::StrCat(path, path.empty() ? "" : ".", Abbreviate(key.text, 80)),
          near_secret};
}

Place Place::AtItem(const Node& item, size_t index) const {
  return {item.line, absl::StrCat(path, "[", index, "]"), near_secret};
}

absl::Status Place::Error(absl::string_view cause) const {
  return ErrorAtLine(line, absl::StrCat(path, path.empty() ? "" : ": ", cause));
}

absl::Status Place::Error(const Node& node, absl::string_view cause) const {
  if (!near_secret) return Error(cause);
  return Error(absl::StrReplaceAll(cause, {{Shown(node.text), "[not shown]"}}));
}

absl::Status Place::Repeated(int first_line) const {
  return Error(absl::StrCat("given twice, first on line ", first_line));
}

absl::Status Place::Expect(const Node& node, Node::Kind kind) const {
  if (node.kind == kind) return absl::OkStatus();
  std::string found = Shown(node.text);
  if (node.kind == Node::Kind::kNull) found = "nothing";
  if (node.kind == Node::Kind::kList) found = "a list";
  if (node.kind == Node::Kind::kMap) found = "keys with values";
  return Error(node, kind == Node::Kind::kMap
                         ? absl::StrCat("expected keys with values, found ", found)
                         : absl::StrCat("expected one value, found ", found,
                                        ". If that is meant as text, put it in quotes"));
}

}  // namespace steadyhand::config
