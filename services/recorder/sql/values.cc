#include "services/recorder/sql/values.h"

#include <absl/strings/numbers.h>

namespace steadyhand::sql {
namespace {

// PostgreSQL's fixed ids of types.
constexpr int kBoolean = 16;
constexpr int kBytea = 17;
constexpr int kBigint = 20;
constexpr int kText = 25;
constexpr int kTimestamptz = 1184;

// The start of 2000, from which PostgreSQL counts.
constexpr absl::Time kEpoch = absl::FromUnixSeconds(946684800);

}  // namespace

// The conversion saturates at the two numbers that PostgreSQL takes for the infinities.
Parameter::Parameter(absl::Time time) : Parameter(absl::ToInt64Microseconds(time - kEpoch)) {}

// Microseconds, then no days and no months.
Parameter::Parameter(absl::Duration duration)
    : bytes_(ToBigEndian(absl::ToInt64Microseconds(duration), 8) + ToBigEndian(0, 8)) {}

Parameter::Parameter(const Texts& elements) {
  StartArray(kText, elements.size());
  for (const std::string& element : elements) AddElement(element);
}

Parameter::Parameter(const Byteas& elements) {
  StartArray(kBytea, elements.size());
  for (const absl::string_view element : elements) AddElement(element);
}

Parameter::Parameter(const std::vector<bool>& elements) {
  StartArray(kBoolean, elements.size());
  for (const bool element : elements) AddElement(Parameter(element).bytes());
}

Parameter::Parameter(const std::vector<int64_t>& elements) {
  StartArray(kBigint, elements.size());
  for (const int64_t element : elements) AddElement(Parameter(element).bytes());
}

Parameter::Parameter(const std::vector<absl::Time>& elements) {
  StartArray(kTimestamptz, elements.size());
  for (const absl::Time element : elements) AddElement(Parameter(element).bytes());
}

void Parameter::StartArray(int element_type, size_t size) {
  // One dimension, no NULLs, the type, the length, and the first index.
  for (const int word : {1, 0, element_type, static_cast<int>(size), 1}) {
    bytes_ += ToBigEndian(word, 4);
  }
}

void Parameter::AddElement(absl::string_view element) {
  bytes_ += ToBigEndian(element.size(), 4);
  bytes_.append(element.data(), element.size());
}

int64_t Row::Int(const std::string& column) const {
  int64_t value = 0;
  return absl::SimpleAtoi(String(column), &value) ? value : 0;
}

}  // namespace steadyhand::sql
