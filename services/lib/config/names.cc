#include "services/lib/config/names.h"

#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"
#include "services/lib/config/scalars.h"
#include "services/lib/config/spelling.h"

namespace steadyhand::config {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

const FieldDescriptor* FieldNamed(const Descriptor& type, absl::string_view key) {
  for (int i = 0; i < type.field_count(); ++i) {
    if (IsSameName(key, type.field(i)->name())) return type.field(i);
  }
  return nullptr;
}

std::string WhereElse(const Descriptor& type, const FieldDescriptor* holder,
                      absl::string_view key) {
  std::vector<std::string> places;
  if (holder != nullptr && !IsSameName(key, holder->name()) &&
      holder->containing_type()->map_key() == nullptr &&
      FieldNamed(*holder->containing_type(), key) != nullptr) {
    places.push_back("beside " + Quote(holder->name()));
  }
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    if (IsScalar(field) || field.is_map() || FieldNamed(*field.message_type(), key) == nullptr)
      continue;
    places.push_back("under " + Quote(field.name()));
  }
  return places.empty() ? "" : "there is one " + absl::StrJoin(places, " or ");
}

// The start that all the values' names share, up to an underscore.
size_t PrefixLength(const google::protobuf::EnumDescriptor& type) {
  absl::string_view prefix = type.value(0)->name();
  for (int i = 0; i < type.value_count(); ++i) {
    while (!absl::StartsWith(type.value(i)->name(), prefix)) prefix.remove_suffix(1);
  }
  const size_t underscore = prefix.rfind('_');
  return underscore == absl::string_view::npos ? 0 : underscore + 1;
}

}  // namespace

absl::StatusOr<const FieldDescriptor*> FindField(const Descriptor& type,
                                                 const FieldDescriptor* holder,
                                                 absl::string_view key) {
  if (const FieldDescriptor* field = FieldNamed(type, key)) return field;
  std::vector<std::string> known;
  known.reserve(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) known.push_back(type.field(i)->name());
  return UnknownName("key", key, known, WhereElse(type, holder, key));
}

absl::StatusOr<const google::protobuf::EnumValueDescriptor*> FindEnumValue(
    const google::protobuf::EnumDescriptor& type, absl::string_view word) {
  const size_t prefix_length = PrefixLength(type);
  std::vector<std::string> known;
  for (int i = 0; i < type.value_count(); ++i) {
    const google::protobuf::EnumValueDescriptor* value = type.value(i);
    const std::string short_name = absl::AsciiStrToLower(value->name().substr(prefix_length));
    if (IsSameName(word, value->name()) || IsSameName(word, short_name) ||
        word == absl::StrCat(value->number())) {
      return value;
    }
    if (short_name != "unspecified") known.push_back(short_name);
  }
  return UnknownName("value", word, known);
}

}  // namespace steadyhand::config
