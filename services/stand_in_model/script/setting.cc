#include "services/stand_in_model/script/setting.h"

#include <algorithm>
#include <map>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <nlohmann/json.hpp>

#include "services/lib/base/duration.h"
#include "services/lib/base/text.h"
#include "services/lib/config/spelling.h"

namespace steadyhand::stand_in {
namespace {

using NodeKind = config::Node::Kind;

template <typename Names>
auto FindSpelling(const Names& names, absl::string_view written) {
  return std::ranges::find_if(
      names, [&](absl::string_view name) { return config::IsSameName(name, written); });
}

}  // namespace

bool Setting::present() const { return value_ != nullptr && value_->kind != NodeKind::kNull; }
bool Setting::is_scalar() const { return present() && value_->kind == NodeKind::kScalar; }
bool Setting::is_list() const { return present() && value_->kind == NodeKind::kList; }
bool Setting::is_object() const { return present() && value_->kind == NodeKind::kMap; }

bool Setting::IsBare(absl::string_view word) const {
  return is_scalar() && value_->plain && config::IsSameName(value_->text, word);
}

Setting Setting::operator[](absl::string_view key) const {
  for (size_t i = 0; Expect(NodeKind::kMap) && i < value_->children.size(); i += 2) {
    const config::Node& written = *value_->children[i];
    if (!config::IsSameName(written.text, key)) continue;
    return {value_->children[i + 1].get(), place_.Below(written), problem_};
  }
  return {nullptr, place_.Below({.line = place_.line, .text = std::string(key)}), problem_};
}

Setting Setting::Required(absl::string_view key) const {
  Setting member = (*this)[key];
  if (!member.present()) Fail(Quote(key) + " is missing");
  return member;
}

std::vector<Setting> Setting::Items() const {
  if (!present()) return {};
  if (!is_list()) return {*this};
  std::vector<Setting> items;
  items.reserve(value_->children.size());
  for (const auto& item : value_->children) {
    items.push_back({item.get(), place_.AtItem(*item, items.size()), problem_});
  }
  return items;
}

std::vector<std::pair<std::string, Setting>> Setting::Members() const {
  std::vector<std::pair<std::string, Setting>> members;
  std::map<std::string, int> lines;
  for (size_t i = 0; Expect(NodeKind::kMap) && i < value_->children.size(); i += 2) {
    const config::Node& key = *value_->children[i];
    const config::Place below = place_.Below(key);
    problem_->Update(below.Expect(key, NodeKind::kScalar));
    if (const auto [first, fresh] = lines.emplace(key.text, key.line); !fresh) {
      problem_->Update(below.Repeated(first->second));
    }
    members.emplace_back(key.text, Setting(value_->children[i + 1].get(), below, problem_));
  }
  return members;
}

void Setting::AllowOnly(Words keys) const {
  std::map<absl::string_view, int> lines;
  for (const auto& [key, member] : Members()) {
    const int line = member.place_.line;
    const auto known = FindSpelling(keys, key);
    if (known == keys.end()) {
      const std::vector<std::string> names(keys.begin(), keys.end());
      return problem_->Update(
          config::Place{line, place_.path}.Error(config::UnknownName("key", key, names).message()));
    }
    if (const auto [first, fresh] = lines.emplace(*known, line); !fresh) {
      return problem_->Update(member.place_.Repeated(first->second));
    }
  }
}

std::string Setting::String(absl::string_view fallback) const {
  return Expect(NodeKind::kScalar) ? value_->text : std::string(fallback);
}

std::vector<std::string> Setting::Strings() const {
  std::vector<std::string> texts;
  for (const Setting& item : Items()) texts.push_back(item.String());
  return texts;
}

std::string Setting::OneOf(const std::vector<std::string>& choices) const {
  if (!Expect(NodeKind::kScalar)) return "";
  if (const auto choice = FindSpelling(choices, value_->text); choice != choices.end())
    return *choice;
  Fail(config::UnknownName("value", value_->text, choices).message());
  return "";
}

bool Setting::Bool(bool fallback) const {
  if (!Expect(NodeKind::kScalar)) return fallback;
  const absl::StatusOr<bool> value = config::ParseBool(value_->text);
  if (!value.ok()) Fail(value.status().message());
  return value.value_or(fallback);
}

int64_t Setting::Integer(int64_t fallback, int64_t min, int64_t max) const {
  if (!Expect(NodeKind::kScalar)) return fallback;
  int64_t number = 0;
  if (absl::SimpleAtoi(value_->text, &number) && number >= min && number <= max) return number;
  Fail(config::Expected(absl::StrCat("a whole number from ", min, " to ", max), value_->text)
           .message());
  return fallback;
}

absl::Duration Setting::Duration(absl::Duration fallback, absl::Duration max) const {
  if (!Expect(NodeKind::kScalar)) return fallback;
  const std::optional<absl::Duration> duration = DurationFromText(value_->text);
  if (duration && *duration >= absl::ZeroDuration() && *duration <= max) return *duration;
  const std::string wanted =
      "a duration such as 250ms or 2s, of at most " + absl::FormatDuration(max);
  Fail(config::Expected(wanted, value_->text).message());
  return fallback;
}

std::string Setting::ToJson() const {
  if (!Expect(NodeKind::kScalar)) return "null";
  const std::string& text = value_->text;
  return (value_->plain && Json::accept(text) ? Json::parse(text) : Json(text)).dump();
}

void Setting::Fail(absl::string_view cause) const { problem_->Update(place_.Error(cause)); }

bool Setting::Expect(NodeKind kind) const {
  if (!present()) return false;
  problem_->Update(place_.Expect(*value_, kind));
  return value_->kind == kind;
}

}  // namespace steadyhand::stand_in
