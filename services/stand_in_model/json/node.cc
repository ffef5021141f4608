#include "services/stand_in_model/json/node.h"

#include <algorithm>
#include <map>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <nlohmann/json.hpp>

#include "services/lib/base/text.h"

namespace steadyhand::stand_in {
namespace {

constexpr int kMaxDepth = 200;
constexpr absl::string_view kExtraInput = "Extra inputs are not permitted";

// Counts brackets outside strings. It comes before parsing, since copying a value recurses.
bool NestsTooDeeply(absl::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size() && depth <= kMaxDepth; ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++i;
    if (!in_string && (c == '[' || c == '{')) ++depth;
    if (!in_string && (c == ']' || c == '}')) --depth;
  }
  return depth > kMaxDepth;
}

void AppendCanonical(const Json& value, absl::string_view ignored_key, std::string& out) {
  if (value.is_object()) {
    std::map<absl::string_view, const Json*> sorted;
    for (const auto& [key, member] : value.get_ref<const Json::object_t&>()) {
      if (ignored_key.empty() || key != ignored_key) sorted[key] = &member;
    }
    out += '{';
    for (const auto& [key, member] : sorted) {
      absl::StrAppend(&out, out.back() == '{' ? "" : ",", Quote(key), ":");
      AppendCanonical(*member, "", out);
    }
    out += '}';
  } else if (value.is_array()) {
    out += '[';
    for (const Json& item : value) {
      if (out.back() != '[') out += ',';
      AppendCanonical(item, "", out);
    }
    out += ']';
  } else {
    out += value.is_string() ? Quote(value.get_ref<const std::string&>()) : value.dump();
  }
}

}  // namespace

absl::StatusOr<Document> ParseJson(absl::string_view text) {
  if (NestsTooDeeply(text)) return absl::InvalidArgumentError("nested too deeply");
  try {
    return Document(std::make_shared<Json>(Json::parse(text.begin(), text.end())));
  } catch (const Json::exception& error) {
    return absl::InvalidArgumentError(Abbreviate(error.what(), 300));
  }
}

bool IsAnyOf(absl::string_view word, Words words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool Node::present() const { return value_ != nullptr && !value_->is_null(); }
bool Node::is_string() const { return present() && value_->is_string(); }
bool Node::is_bool() const { return present() && value_->is_boolean(); }
bool Node::is_list() const { return present() && value_->is_array(); }
bool Node::is_object() const { return present() && value_->is_object(); }

Node Node::operator[](absl::string_view key) const {
  if (!Expect(is_object(), "dictionary")) return Child(nullptr, key);
  const auto found = value_->find(std::string(key));
  return Child(found == value_->end() ? nullptr : &*found, key);
}

Node Node::Required(absl::string_view key) const {
  Node member = (*this)[key];
  if (!member.present()) member.Fail("Field required");
  return member;
}

std::vector<Node> Node::Items() const {
  std::vector<Node> items;
  if (!Expect(is_list(), "list")) return items;
  for (const Json& item : *value_) items.push_back(Child(&item, absl::StrCat(items.size())));
  return items;
}

std::vector<std::pair<std::string, Node>> Node::Members() const {
  std::vector<std::pair<std::string, Node>> members;
  if (!Expect(is_object(), "dictionary")) return members;
  for (const auto& [key, member] : value_->get_ref<const Json::object_t&>()) {
    members.emplace_back(key, Child(&member, key));
  }
  return members;
}

void Node::AllowOnly(Words keys) const {
  if (!Expect(is_object(), "dictionary")) return;
  for (const auto& [key, member] : value_->get_ref<const Json::object_t&>()) {
    if (!IsAnyOf(key, keys)) Child(&member, key).Fail(kExtraInput);
  }
}

absl::string_view Node::String(absl::string_view fallback) const {
  if (!Expect(is_string(), "string")) return fallback;
  return value_->get_ref<const std::string&>();
}

absl::string_view Node::OneOf(Words choices, absl::string_view fallback) const {
  if (!present()) return fallback;
  if (IsAnyOf(String(), choices)) return String();
  Fail(absl::StrCat("Input should be '", absl::StrJoin(choices, "' or '"), "'"));
  return fallback;
}

std::vector<std::string> Node::Strings() const {
  if (is_string()) return {std::string(String())};
  std::vector<std::string> texts;
  for (const Node& item : Items()) texts.emplace_back(item.String());
  return texts;
}

double Node::Number(double fallback) const {
  return Expect(present() && value_->is_number(), "number") ? value_->get<double>() : fallback;
}

bool Node::Bool(bool fallback) const {
  return Expect(is_bool(), "boolean") ? value_->get<bool>() : fallback;
}

int64_t Node::Integer(int64_t fallback, int64_t min, int64_t max) const {
  if (!Expect(present() && value_->is_number_integer(), "integer")) return fallback;
  const auto number = value_->get<int64_t>();
  if (number >= min && number <= max) return number;
  Fail(number < min ? absl::StrCat("Input should be greater than or equal to ", min)
                    : absl::StrCat("Input should be less than or equal to ", max));
  return fallback;
}

std::string Node::Dump() const { return present() ? value_->dump() : "null"; }

std::string Node::Canonical(absl::string_view ignored_key) const {
  if (!present()) return "null";
  std::string out;
  AppendCanonical(*value_, ignored_key, out);
  return out;
}

void Node::Fail(absl::string_view message) const {
  Reject(absl::InvalidArgumentError(absl::StrCat(path_, path_.empty() ? "" : ": ", message)));
}

void Node::Forbid() const {
  if (present()) Fail(kExtraInput);
}

void Node::Reject(absl::Status error) const { problem_->Update(std::move(error)); }

Node Node::Child(const Json* value, absl::string_view name) const {
  Node child = *this;
  child.value_ = value;
  absl::StrAppend(&child.path_, path_.empty() ? "" : ".", name);
  return child;
}

bool Node::Expect(bool fits, absl::string_view kind) const {
  if (present() && !fits) Fail(absl::StrCat("Input should be a valid ", kind));
  return fits;
}

}  // namespace steadyhand::stand_in
