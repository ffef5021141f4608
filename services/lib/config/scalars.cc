#include "services/lib/config/scalars.h"

#include <cmath>
#include <limits>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <google/protobuf/duration.pb.h>
#include <google/protobuf/timestamp.pb.h>
#include <google/protobuf/util/time_util.h>

#include "services/lib/base/duration.h"
#include "services/lib/config/names.h"
#include "services/lib/config/spelling.h"

namespace steadyhand::config {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;
using google::protobuf::util::TimeUtil;

template <typename Integer>
absl::StatusOr<Integer> ParseInteger(absl::string_view text) {
  std::string digits = absl::StrReplaceAll(text, {{"_", ""}});
  // Programs that hold every number as a double write "30.0" and "5e+06".
  if (digits.ends_with(".0")) digits.resize(digits.size() - 2);
  if (double real = 0; absl::StrContains(digits, 'e') && absl::SimpleAtod(digits, &real) &&
                       std::abs(real) < 0x1p53 && real == std::trunc(real)) {
    digits = absl::StrCat(static_cast<int64_t>(real));
  }
  if (Integer value = 0; absl::SimpleAtoi(digits, &value)) return value;
  return Expected(absl::StrCat("a whole number from ", std::numeric_limits<Integer>::min(), " to ",
                               std::numeric_limits<Integer>::max()),
                  text);
}

template <typename Real>
absl::StatusOr<Real> ParseReal(absl::string_view text) {
  double value = 0;
  if (absl::SimpleAtod(text, &value) && std::abs(value) <= std::numeric_limits<Real>::max()) {
    return static_cast<Real>(value);
  }
  return Expected("a number such as 2.5", text);
}

absl::StatusOr<std::string> ParseString(const std::string& text, const FieldDescriptor& field) {
  if (field.type() == FieldDescriptor::TYPE_BYTES) {
    if (std::string bytes; absl::Base64Unescape(text, &bytes)) return bytes;
    return Expected("base64", text);
  }
  return text;
}

absl::Status ParseDuration(absl::string_view text, Message& message) {
  const std::optional<absl::Duration> duration = DurationFromText(text);
  if (!duration ||
      absl::AbsDuration(*duration) > absl::Nanoseconds(std::numeric_limits<int64_t>::max())) {
    return Expected("a duration with a unit, such as 90s, 5m or 1h30m", text);
  }
  message.CopyFrom(TimeUtil::NanosecondsToDuration(absl::ToInt64Nanoseconds(*duration)));
  return absl::OkStatus();
}

absl::Status ParseTime(const std::string& text, Message& message) {
  google::protobuf::Timestamp time;
  if (!TimeUtil::FromString(text, &time)) {
    return Expected("a time such as 2026-01-31T09:00:00Z", text);
  }
  message.CopyFrom(time);
  return absl::OkStatus();
}

template <typename Value>
using Setter = void (Reflection::*)(Message*, const FieldDescriptor*, Value) const;

}  // namespace

bool IsScalar(const FieldDescriptor& field) {
  return field.message_type() == nullptr ||
         field.message_type() == google::protobuf::Duration::descriptor() ||
         field.message_type() == google::protobuf::Timestamp::descriptor();
}

absl::Status StoreScalar(const std::string& text, const FieldDescriptor& field, Message& message) {
  const Reflection& reflection = *message.GetReflection();
  const auto store = [&]<typename Value>(absl::StatusOr<Value> value,
                                         std::type_identity_t<Setter<Value>> set,
                                         std::type_identity_t<Setter<Value>> add) {
    if (!value.ok()) return value.status();
    (reflection.*(field.is_repeated() ? add : set))(&message, &field, *std::move(value));
    return absl::OkStatus();
  };
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return store(ParseInteger<int32_t>(text), &Reflection::SetInt32, &Reflection::AddInt32);
    case FieldDescriptor::CPPTYPE_INT64:
      return store(ParseInteger<int64_t>(text), &Reflection::SetInt64, &Reflection::AddInt64);
    case FieldDescriptor::CPPTYPE_UINT32:
      return store(ParseInteger<uint32_t>(text), &Reflection::SetUInt32, &Reflection::AddUInt32);
    case FieldDescriptor::CPPTYPE_UINT64:
      return store(ParseInteger<uint64_t>(text), &Reflection::SetUInt64, &Reflection::AddUInt64);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return store(ParseReal<double>(text), &Reflection::SetDouble, &Reflection::AddDouble);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return store(ParseReal<float>(text), &Reflection::SetFloat, &Reflection::AddFloat);
    case FieldDescriptor::CPPTYPE_BOOL:
      return store(ParseBool(text), &Reflection::SetBool, &Reflection::AddBool);
    case FieldDescriptor::CPPTYPE_ENUM:
      return store(FindEnumValue(*field.enum_type(), text), &Reflection::SetEnum,
                   &Reflection::AddEnum);
    case FieldDescriptor::CPPTYPE_STRING:
      return store(ParseString(text, field), &Reflection::SetString, &Reflection::AddString);
    case FieldDescriptor::CPPTYPE_MESSAGE:
      break;
  }
  Message& value = field.is_repeated() ? *reflection.AddMessage(&message, &field)
                                       : *reflection.MutableMessage(&message, &field);
  return field.message_type() == google::protobuf::Duration::descriptor()
             ? ParseDuration(text, value)
             : ParseTime(text, value);
}

}  // namespace steadyhand::config
