#include "services/lib/config/proto_file.h"

#include <map>
#include <memory>
#include <string>

#include <absl/strings/str_cat.h>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/config/document.h"
#include "services/lib/config/names.h"
#include "services/lib/config/scalars.h"

namespace steadyhand::config {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Where a value stands: its line, and the keys that lead to it.
struct Place {
  int line = 1;
  std::string path;

  Place Below(const Node& key) const {
    return {key.line, absl::StrCat(path, path.empty() ? "" : ".", Abbreviate(key.text, 80))};
  }
  absl::Status Error(absl::string_view cause) const {
    return ErrorAt(line, absl::StrCat(path, path.empty() ? "" : ": ", cause));
  }
};

absl::Status Expect(const Node& node, Node::Kind kind, const Place& place) {
  if (node.kind == kind) return absl::OkStatus();
  std::string found = Quote(Abbreviate(node.text, 80));
  if (node.kind == Node::Kind::kNull) found = "nothing";
  if (node.kind == Node::Kind::kList) found = "a list";
  if (node.kind == Node::Kind::kMap) found = "keys with values";
  return place.Error(kind == Node::Kind::kMap
                         ? absl::StrCat("expected keys with values, found ", found)
                         : absl::StrCat("expected one value, found ", found,
                                        ". If that is meant as text, put it in quotes"));
}

absl::Status Repeated(const Place& place, int first_line) {
  return place.Error(absl::StrCat("given twice, first on line ", first_line));
}

absl::Status FillMessage(const Node& node, const Place& place, Message& message);

// Sets the field, or adds one item to it.
absl::Status FillValue(const Node& node, const Place& place, const FieldDescriptor& field,
                       Message& message) {
  if (IsScalar(field)) {
    RETURN_IF_ERROR(Expect(node, Node::Kind::kScalar, place));
    const absl::Status status = StoreScalar(node.text, field, message);
    return status.ok() ? status : place.Error(status.message());
  }
  const auto& reflection = *message.GetReflection();
  return FillMessage(node, place,
                     field.is_repeated() ? *reflection.AddMessage(&message, &field)
                                         : *reflection.MutableMessage(&message, &field));
}

absl::Status FillMap(const Node& node, const Place& place, const FieldDescriptor& field,
                     Message& message) {
  RETURN_IF_ERROR(Expect(node, Node::Kind::kMap, place));
  std::map<std::string, int> lines;
  for (size_t i = 0; i < node.children.size(); i += 2) {
    const Node& key = *node.children[i];
    const Place below = place.Below(key);
    Message& entry = *message.GetReflection()->AddMessage(&message, &field);
    RETURN_IF_ERROR(FillValue(key, below, *field.message_type()->map_key(), entry));
    if (const auto [first, fresh] = lines.emplace(entry.SerializePartialAsString(), key.line);
        !fresh) {
      return Repeated(below, first->second);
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
  if (IsUnset(node, field)) return absl::OkStatus();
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
    const Place item_place{item.line, absl::StrCat(place.path, "[", i, "]")};
    if (item.kind == Node::Kind::kNull) return item_place.Error("this list item is empty");
    RETURN_IF_ERROR(FillValue(item, item_place, field, message));
  }
  return absl::OkStatus();
}

absl::Status FillMessage(const Node& node, const Place& place, Message& message) {
  if (node.kind == Node::Kind::kNull) return absl::OkStatus();
  RETURN_IF_ERROR(Expect(node, Node::Kind::kMap, place));
  std::map<const FieldDescriptor*, int> lines;
  for (size_t i = 0; i < node.children.size(); i += 2) {
    const Node& key = *node.children[i];
    const Place key_place{key.line, place.path};
    RETURN_IF_ERROR(Expect(key, Node::Kind::kScalar, key_place));
    const auto field = FindField(*message.GetDescriptor(), key.text);
    if (!field.ok()) return key_place.Error(field.status().message());
    if (const auto [first, fresh] = lines.emplace(*field, key.line); !fresh) {
      return Repeated(place.Below(key), first->second);
    }
    RETURN_IF_ERROR(FillField(*node.children[i + 1], place.Below(key), **field, message));
  }
  return absl::OkStatus();
}

absl::Status Parse(absl::string_view text, Message& message) {
  if (text.size() > kMaxFileBytes) {
    return ErrorAt(1, absl::StrCat("too large: a file may have ", kMaxFileBytes >> 20, " MiB"));
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<const Node> root, ParseDocument(text));
  return FillMessage(*root, {root->line}, message);
}

}  // namespace

absl::Status ParseProto(absl::string_view text, absl::string_view source_name, Message& message) {
  const std::unique_ptr<Message> parsed(message.New());
  if (const absl::Status status = Parse(text, *parsed); !status.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(source_name, ":", status.message()));
  }
  message.CopyFrom(*parsed);
  return absl::OkStatus();
}

absl::Status ReadProtoFile(const std::filesystem::path& path, Message& message) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxFileBytes));
  return ParseProto(text, path.string(), message);
}

}  // namespace steadyhand::config
