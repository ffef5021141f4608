#include "services/planner/settings/spec_edit.h"

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/text.h"

namespace steadyhand::planner {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Secrets = google::protobuf::RepeatedPtrField<v1::Secret>;

// A duration is one value, though it is written as a message.
bool HasParts(const FieldDescriptor& field) {
  return !field.is_repeated() && field.message_type() != nullptr &&
         field.message_type() != google::protobuf::Duration::descriptor();
}

bool ClearPath(Message& message, absl::string_view path) {
  const std::pair<std::string, absl::string_view> parts =
      absl::StrSplit(path, absl::MaxSplits('.', 1));
  const FieldDescriptor* field = message.GetDescriptor()->FindFieldByName(parts.first);
  if (field == nullptr) field = message.GetDescriptor()->FindFieldByCamelcaseName(parts.first);
  if (field == nullptr) return false;
  const auto& reflection = *message.GetReflection();
  if (parts.first == path) {
    reflection.ClearField(&message, field);
    return true;
  }
  if (!HasParts(*field)) return false;
  const bool was_set = reflection.HasField(message, field);
  const bool found = ClearPath(*reflection.MutableMessage(&message, field), parts.second);
  if (!was_set) reflection.ClearField(&message, field);
  return found;
}

// Empties what `changes` replaces whole, which merging would add to.
void MakeRoom(Message& message, const Message& changes) {
  const auto& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(changes, &fields);
  for (const FieldDescriptor* field : fields) {
    if (HasParts(*field)) {
      MakeRoom(*reflection.MutableMessage(&message, field), reflection.GetMessage(changes, field));
    } else if (!field->is_map()) {
      reflection.ClearField(&message, field);
    }
  }
}

}  // namespace

v1::SessionSpec Changed(v1::SessionSpec spec, const v1::SessionSpec& changes) {
  // By name, so that giving a value again does not drop the limits on where it may be typed.
  Secrets secrets = spec.secrets();
  for (const v1::Secret& change : changes.secrets()) {
    const auto known = std::ranges::find(spec.secrets(), change.name(), &v1::Secret::name);
    (known == spec.secrets().end() ? *secrets.Add()
                                   : secrets[static_cast<int>(known - spec.secrets().begin())])
        .MergeFrom(change);
  }
  // What was filled in for one model need not suit another.
  if (!changes.model().id().empty() && changes.model().id() != spec.model().id())
    spec.clear_model();
  MakeRoom(spec, changes);
  spec.MergeFrom(changes);
  spec.mutable_secrets()->Swap(&secrets);
  return spec;
}

absl::StatusOr<v1::SessionSpec> Edited(v1::SessionSpec spec, const v1::SpecEdit& edit) {
  for (const std::string& path : edit.clear()) {
    if (ClearPath(spec, path)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("edit.clear: ", Quote(Abbreviate(path, 80)),
                     " is no field of a spec, as limits.max_steps is"));
  }
  return Changed(std::move(spec), edit.changes());
}

}  // namespace steadyhand::planner
