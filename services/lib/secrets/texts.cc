#include "services/lib/secrets/texts.h"

#include <vector>

#include "steadyhand/v1/session.pb.h"

namespace steadyhand::secrets {
namespace {

// These are compared with their twins elsewhere.
bool IsAnIdentifier(const google::protobuf::FieldDescriptor& field) {
  const absl::string_view name = field.name();
  const absl::string_view full_name = field.full_name();
  return name == "request_id" || name == "call_id" || name == "controller" ||
         name == "frame_sha256" || name == "scene" || name == "tab_id" || name == "opened_tabs" ||
         full_name == "steadyhand.v1.Secret.name" || full_name == "steadyhand.v1.Tab.id" ||
         full_name == "steadyhand.v1.Cell.id";
}

}  // namespace

bool RewriteTexts(google::protobuf::Message& message,
                  absl::FunctionRef<std::string(absl::string_view)> rewrite) {
  using google::protobuf::FieldDescriptor;
  if (message.GetDescriptor() == v1::BlobRef::descriptor()) return false;
  const google::protobuf::Reflection& access = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  access.ListFields(message, &fields);
  bool changed = false;
  for (const FieldDescriptor* field : fields) {
    if (IsAnIdentifier(*field)) continue;
    const bool repeated = field->is_repeated();
    for (int i = 0; i < (repeated ? access.FieldSize(message, field) : 1); ++i) {
      if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) {
        changed |= RewriteTexts(repeated ? *access.MutableRepeatedMessage(&message, field, i)
                                         : *access.MutableMessage(&message, field),
                                rewrite);
      }
      if (field->cpp_type() != FieldDescriptor::CPPTYPE_STRING) continue;
      const std::string before =
          repeated ? access.GetRepeatedString(message, field, i) : access.GetString(message, field);
      std::string after = rewrite(before);
      if (after == before) continue;
      changed = true;
      if (repeated) {
        access.SetRepeatedString(&message, field, i, std::move(after));
      } else {
        access.SetString(&message, field, std::move(after));
      }
    }
  }
  return changed;
}

}  // namespace steadyhand::secrets
