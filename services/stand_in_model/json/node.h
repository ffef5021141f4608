#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <nlohmann/json_fwd.hpp>

namespace steadyhand::stand_in {

using Json = nlohmann::ordered_json;
using Document = std::shared_ptr<const Json>;
using Words = std::initializer_list<absl::string_view>;

// Invalid UTF-8, lone surrogates and nesting more than 200 deep are errors.
absl::StatusOr<Document> ParseJson(absl::string_view text);

bool IsAnyOf(absl::string_view word, Words words);

// A place in a document, for reading it strictly. A reader that finds the wrong thing returns its
// fallback, and leaves an error that names the place in `problem` unless one is already there. So
// a caller reads everything and checks once. The document and `problem` must outlive the node.
class Node {
 public:
  Node(const Json& root, absl::Status& problem) : value_(&root), problem_(&problem) {}

  // Null counts as absent, and absent values read as the fallback without an error.
  bool present() const;
  bool is_string() const;
  bool is_bool() const;
  bool is_list() const;
  bool is_object() const;

  Node operator[](absl::string_view key) const;
  Node Required(absl::string_view key) const;
  std::vector<Node> Items() const;
  std::vector<std::pair<std::string, Node>> Members() const;
  void AllowOnly(Words keys) const;

  absl::string_view String(absl::string_view fallback = "") const;
  absl::string_view OneOf(Words choices, absl::string_view fallback = "") const;
  // A list of strings, or one.
  std::vector<std::string> Strings() const;
  double Number(double fallback = 0) const;
  bool Bool(bool fallback = false) const;
  int64_t Integer(int64_t fallback, int64_t min = 0,
                  int64_t max = std::numeric_limits<int64_t>::max()) const;

  // Compact JSON, with keys in the order of the document.
  std::string Dump() const;
  // The same for values that are equal as parsed JSON, leaving out this object's `ignored_key`.
  std::string Canonical(absl::string_view ignored_key = "") const;

  // Records "path: message".
  void Fail(absl::string_view message) const;
  // Records that this field, if it is present, should not be.
  void Forbid() const;
  // Records an error as it is.
  void Reject(absl::Status error) const;

 private:
  Node Child(const Json* value, absl::string_view name) const;
  bool Expect(bool fits, absl::string_view kind) const;

  const Json* value_;
  absl::Status* problem_;
  std::string path_;
};

}  // namespace steadyhand::stand_in
