#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <nlohmann/json_fwd.hpp>

namespace steadyhand::planner {

// The input of one tool call. A field that is null counts as absent. Reading a bad field gives a
// harmless value and notes the error, so that parsers read straight through and then `Finish`.
class ToolInput {
 public:
  static absl::StatusOr<ToolInput> Parse(absl::string_view json);

  bool Has(const char* key) const;
  std::string Text(const char* key);
  bool Flag(const char* key);
  double Number(const char* key, double least, double most);
  int Integer(const char* key, int least, int most);
  // Exactly `count` whole numbers, in a list that looks like `shape`.
  std::vector<int> Integers(const char* key, size_t count, absl::string_view shape);

  // Two numbers in a list.
  std::pair<double, double> Pair(const char* key);
  // A list of strings, or one string.
  std::vector<std::string> Texts(const char* key);
  // For a field of another shape, or one that means nothing to us.
  const nlohmann::ordered_json& Read(const char* key);

  // Notes an error, unless one came before.
  void Reject(absl::string_view message);
  // The first error. A field that nobody read is one too: acting without it would be a guess.
  absl::Status Finish();

 private:
  explicit ToolInput(std::shared_ptr<const nlohmann::ordered_json> fields)
      : fields_(std::move(fields)) {}
  void RejectField(const char* key, absl::string_view expected);

  std::shared_ptr<const nlohmann::ordered_json> fields_;
  std::set<std::string> read_;
  absl::Status status_;
};

}  // namespace steadyhand::planner
