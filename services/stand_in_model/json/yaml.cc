#include <absl/strings/str_cat.h>
#include <yaml-cpp/yaml.h>

#include "services/lib/base/text.h"
#include "services/stand_in_model/json/node.h"

namespace steadyhand::stand_in {
namespace {

// An alias can hold itself, or multiply a document.
constexpr int kMaxYamlDepth = 100;
constexpr size_t kMaxJsonBytes = size_t{64} << 20;

std::string ScalarToJson(const YAML::Node& node) {
  const std::string& text = node.Scalar();
  const bool plain = node.Tag() == "?";
  return plain && ParseJson(text).ok() ? text : Quote(text);
}

void AppendJson(const YAML::Node& node, int depth, std::string& out) {
  if (depth > kMaxYamlDepth || out.size() > kMaxJsonBytes) {
    throw YAML::Exception(node.Mark(), "the document is too large or too deep");
  }
  if (node.IsMap()) {
    out += '{';
    for (const auto& member : node) {
      absl::StrAppend(&out, out.back() == '{' ? "" : ",", Quote(member.first.Scalar()), ":");
      AppendJson(member.second, depth + 1, out);
    }
    out += '}';
  } else if (node.IsSequence()) {
    out += '[';
    for (const auto& item : node) {
      if (out.back() != '[') out += ',';
      AppendJson(item, depth + 1, out);
    }
    out += ']';
  } else {
    out += node.IsScalar() ? ScalarToJson(node) : "null";
  }
}

}  // namespace

absl::StatusOr<Document> ParseYaml(const std::string& text) {
  // yaml-cpp does not read JSON's surrogate pairs.
  if (absl::StatusOr<Document> json = ParseJson(text); json.ok()) return json;
  try {
    std::string json;
    AppendJson(YAML::Load(text), 0, json);
    return ParseJson(json);
  } catch (const YAML::Exception& error) {
    return absl::InvalidArgumentError(error.what());
  }
}

}  // namespace steadyhand::stand_in
