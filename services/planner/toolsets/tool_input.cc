#include "services/planner/toolsets/tool_input.h"

#include <cmath>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/json/json.h"

namespace steadyhand::planner {
namespace {

bool IsWithin(const Json& value, double least, double most) {
  return value.is_number() && value.get<double>() >= least && value.get<double>() <= most;
}

bool IsWholeWithin(const Json& value, int least, int most) {
  return IsWithin(value, least, most) && value.get<double>() == std::floor(value.get<double>());
}

}  // namespace

absl::StatusOr<ToolInput> ToolInput::Parse(absl::string_view json) {
  if (MendJson(json) != json) {
    return absl::InvalidArgumentError("the input holds half of a Unicode surrogate pair");
  }
  ASSIGN_OR_RETURN(Json fields, ParseObject(json));
  return ToolInput(std::make_shared<const Json>(std::move(fields)));
}

bool ToolInput::Has(const char* key) const { return !Member(*fields_, key).is_null(); }

std::string ToolInput::Text(const char* key) {
  if (!Read(key).is_string()) RejectField(key, "a string");
  return TextMember(*fields_, key);
}

bool ToolInput::Flag(const char* key) {
  const Json& value = Read(key);
  if (!value.is_boolean() && !value.is_null()) RejectField(key, "true or false");
  return value.is_boolean() && value.get<bool>();
}

double ToolInput::Number(const char* key, double least, double most) {
  const Json& value = Read(key);
  if (IsWithin(value, least, most)) return value.get<double>();
  RejectField(key, absl::StrCat("a number from ", least, " to ", most));
  return least;
}

int ToolInput::Integer(const char* key, int least, int most) {
  const Json& value = Read(key);
  if (IsWholeWithin(value, least, most)) return value.get<int>();
  RejectField(key, absl::StrCat("a whole number from ", least, " to ", most));
  return least;
}

std::vector<int> ToolInput::Integers(const char* key, size_t count, absl::string_view shape) {
  const Json& list = Read(key);
  const auto is_whole = [](const Json& item) { return IsWholeWithin(item, INT32_MIN, INT32_MAX); };
  if (list.is_array() && list.size() == count && std::all_of(list.begin(), list.end(), is_whole)) {
    return list.get<std::vector<int>>();
  }
  RejectField(key, absl::StrCat(shape, " in whole numbers"));
  return std::vector<int>(count);
}

std::pair<double, double> ToolInput::Pair(const char* key) {
  const Json& list = Read(key);
  if (list.is_array() && list.size() == 2 && list[0].is_number() && list[1].is_number()) {
    return {list[0].get<double>(), list[1].get<double>()};
  }
  RejectField(key, "[x, y]");
  return {};
}

std::vector<std::string> ToolInput::Texts(const char* key) {
  const Json& list = Read(key);
  if (list.is_string()) return {list.get<std::string>()};
  const auto is_text = [](const Json& item) { return item.is_string(); };
  if (list.is_array() && std::all_of(list.begin(), list.end(), is_text)) {
    return list.get<std::vector<std::string>>();
  }
  RejectField(key, "a list of strings");
  return {};
}

void ToolInput::Reject(absl::string_view message) {
  status_.Update(absl::InvalidArgumentError(message));
}

absl::Status ToolInput::Finish() {
  for (const auto& field : fields_->items()) {
    if (!field.value().is_null() && !read_.contains(field.key())) {
      Reject(absl::StrCat("this action has no field ", Quote(Abbreviate(field.key(), 80))));
    }
  }
  return status_;
}

const Json& ToolInput::Read(const char* key) {
  read_.insert(key);
  return Member(*fields_, key);
}

void ToolInput::RejectField(const char* key, absl::string_view expected) {
  const std::string found = Has(key) ? Abbreviate(Member(*fields_, key).dump(), 80) : "missing";
  Reject(absl::StrCat("`", key, "` must be ", expected, ", but is ", found));
}

}  // namespace steadyhand::planner
