#include "services/lib/config/proto_file.h"

#include <map>
#include <memory>
#include <set>
#include <string>

#include <absl/strings/str_cat.h>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/text_file.h"
#include "services/lib/config/document.h"
#include "services/lib/config/names.h"
#include "services/lib/config/place.h"
#include "services/lib/config/scalars.h"

namespace steadyhand::config {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// The field in which a message of this type holds a secret, or null.
const FieldDescriptor* SecretFieldOf(const Descriptor& type) {
  for (const char* name : {"Secret", "Cookie", "OriginHeader", "UrlToken"}) {
    if (type.full_name() == absl::StrCat("steadyhand.v1.", name))
      return type.FindFieldByName("value");
  }
  return nullptr;
}

// YAML drops all or part of "#a1", "&a1", "null" and "a #b", and nobody would see the result.
absl::Status CheckSecretIsWhole(const Node& node, const Place& place) {
  if (node.kind != Node::Kind::kNull && !node.may_be_cut) return absl::OkStatus();
  return place.Error("YAML reads none or only part of this value. Put it in quotes");
}

// The wire format cannot tell a missing coordinate from 0, but a file can. Regions are let be: a
// spec that the API has printed leaves their zeros out.
absl::Status CheckCoordinates(const Descriptor& type, const std::set<const FieldDescriptor*>& given,
                              const Place& place) {
  if (type.full_name() != "steadyhand.v1.Point") return absl::OkStatus();
  for (int i = 0; i < type.field_count(); ++i) {
    if (given.contains(type.field(i))) continue;
    return place.Error(absl::StrCat(Quote(type.field(i)->name()), " is missing"));
  }
  return absl::OkStatus();
}

absl::Status FillMessage(const Node& node, Place place, const FieldDescriptor* holder,
                         Message& message);

// Sets the field, or adds one item to it.
absl::Status FillValue(const Node& node, const Place& place, const FieldDescriptor& field,
                       Message& message) {
  if (IsScalar(field)) {
    RETURN_IF_ERROR(place.Expect(node, Node::Kind::kScalar));
    const absl::Status status = StoreScalar(node.text, field, message);
    return status.ok() ? status : place.Error(node, status.message());
  }
  const auto& reflection = *message.GetReflection();
  return FillMessage(node, place, &field,
                     field.is_repeated() ? *reflection.AddMessage(&message, &field)
                                         : *reflection.MutableMessage(&message, &field));
}

absl::Status FillMap(const Node& node, const Place& place, const FieldDescriptor& field,
                     Message& message) {
  RETURN_IF_ERROR(place.Expect(node, Node::Kind::kMap));
  std::map<std::string, int> lines;
  for (size_t i = 0; i < node.children.size(); i += 2) {
    const Node& key = *node.children[i];
    const Place below = place.Below(key);
    Message& entry = *message.GetReflection()->AddMessage(&message, &field);
    RETURN_IF_ERROR(FillValue(key, below, *field.message_type()->map_key(), entry));
    if (const auto [first, fresh] = lines.emplace(entry.SerializePartialAsString(), key.line);
        !fresh) {
      return below.Repeated(first->second);
    }
    RETURN_IF_ERROR(
        FillValue(*node.children[i + 1], below, *field.message_type()->map_value(), entry));
  }
  return absl::OkStatus();
}

// A key without a value leaves its field unset, unless naming the field is all there is to say.
bool IsUnset(const Node& node, const FieldDescriptor& field) {
  if (node.kind != Node::Kind::kNull) return false;
  return IsScalar(field) || field.is_repeated() ||
         (field.real_containing_oneof() == nullptr && field.message_type()->field_count() > 0);
}

absl::Status FillField(const Node& node, const Place& place, const FieldDescriptor& field,
                       Message& message) {
  if (const auto* oneof = field.real_containing_oneof()) {
    if (const auto* other = message.GetReflection()->GetOneofFieldDescriptor(message, oneof)) {
      return place.Error(absl::StrCat("cannot be given together with ", Quote(other->name())));
    }
  }
  if (field.is_map()) return FillMap(node, place, field, message);
  // One value can stand for a list of one.
  if (!field.is_repeated() || node.kind != Node::Kind::kList) {
    return FillValue(node, place, field, message);
  }
  for (size_t i = 0; i < node.children.size(); ++i) {
    const Node& item = *node.children[i];
    const Place item_place = place.AtItem(item, i);
    if (item.kind == Node::Kind::kNull) return item_place.Error("this list item is empty");
    RETURN_IF_ERROR(FillValue(item, item_place, field, message));
  }
  return absl::OkStatus();
}

absl::Status FillMessage(const Node& node, Place place, const FieldDescriptor* holder,
                         Message& message) {
  const Descriptor& type = *message.GetDescriptor();
  const FieldDescriptor* secret_field = SecretFieldOf(type);
  place.near_secret = secret_field != nullptr;
  if (node.kind != Node::Kind::kNull) RETURN_IF_ERROR(place.Expect(node, Node::Kind::kMap));
  std::map<const FieldDescriptor*, int> lines;
  std::set<const FieldDescriptor*> given;
  for (size_t i = 0; i < node.children.size(); i += 2) {
    const Node& key = *node.children[i];
    const Node& value = *node.children[i + 1];
    const Place key_place{key.line, place.path, place.near_secret};
    RETURN_IF_ERROR(key_place.Expect(key, Node::Kind::kScalar));
    const auto field = FindField(type, holder, key.text);
    if (!field.ok()) return key_place.Error(key, field.status().message());
    const Place below = place.Below(key);
    if (const auto [first, fresh] = lines.emplace(*field, key.line); !fresh) {
      return below.Repeated(first->second);
    }
    if (*field == secret_field) RETURN_IF_ERROR(CheckSecretIsWhole(value, below));
    if (IsUnset(value, **field)) continue;
    given.insert(*field);
    RETURN_IF_ERROR(FillField(value, below, **field, message));
  }
  return CheckCoordinates(type, given, place);
}

absl::Status Parse(absl::string_view text, Message& message) {
  if (text.size() > kMaxFileBytes) {
    return ErrorAtLine(1, absl::StrCat("too large. A file may have ", kMaxFileBytes >> 20, " MiB"));
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<const Node> root, ParseDocument(text));
  return FillMessage(*root, {root->line}, nullptr, message);
}

}  // namespace

absl::Status ParseProto(absl::string_view text, absl::string_view source_name, Message& message) {
  const std::unique_ptr<Message> parsed(message.New());
  if (const absl::Status status = Parse(text, *parsed); !status.ok())
    return InFile(source_name, status);
  message.CopyFrom(*parsed);
  return absl::OkStatus();
}

absl::Status ReadProtoFile(const std::filesystem::path& path, Message& message) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxFileBytes));
  return ParseProto(text, path.string(), message);
}

}  // namespace steadyhand::config
