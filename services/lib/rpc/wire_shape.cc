#include "services/lib/rpc/wire_shape.h"

#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::rpc {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using Wire = google::protobuf::internal::WireFormatLite;

class ShapeWalk {
 public:
  explicit ShapeWalk(const ShapeLimits& limits) : limits_(limits) {}

  absl::Status Walk(absl::string_view bytes, const Descriptor& type) {
    if (std::ssize(path_) >= limits_.depth) {
      return Refusal(absl::StrCat("is nested more than ", limits_.depth, " deep"));
    }
    google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                                 static_cast<int>(bytes.size()));
    while (const uint32_t tag = input.ReadTag()) {
      absl::string_view content;
      if (!Step(tag, bytes, input, content)) break;
      // No message of ours has groups, so what is in one is unknown, and at worst counted too high.
      const FieldDescriptor* field = type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
      path_.push_back(field);
      values_ += field != nullptr && field->is_packable() && !content.empty()
                     ? std::ranges::count_if(content, [](uint8_t byte) { return byte < 0x80; })
                     : 1;
      if (values_ > limits_.values) {
        return Refusal(absl::StrCat("has more than ", limits_.values, " values"));
      }
      if (field != nullptr && field->message_type() != nullptr) {
        RETURN_IF_ERROR(Walk(content, *field->message_type()));
      }
      path_.pop_back();
    }
    return absl::OkStatus();
  }

 private:
  // Moves past one field's value, and sets `content` if that has a length.
  static bool Step(uint32_t tag, absl::string_view bytes,
                   google::protobuf::io::CodedInputStream& input, absl::string_view& content) {
    const Wire::WireType wire = Wire::GetTagWireType(tag);
    if (wire == Wire::WIRETYPE_START_GROUP || wire == Wire::WIRETYPE_END_GROUP) return true;
    if (wire != Wire::WIRETYPE_LENGTH_DELIMITED) return Wire::SkipField(&input, tag);
    uint32_t length = 0;
    if (!input.ReadVarint32(&length)) return false;
    // The parser also builds what it can of a message that is cut off.
    content = bytes.substr(input.CurrentPosition(), length);
    return input.Skip(static_cast<int>(content.size()));
  }

  absl::Status Refusal(const std::string& fault) const {
    const auto name = [](std::string* text, const FieldDescriptor* field) {
      text->append(field == nullptr ? "(unknown field)" : field->name());
    };
    return absl::InvalidArgumentError(
        absl::StrCat(fault, ", at ", Abbreviate(absl::StrJoin(path_, ".", name), 200)));
  }

  const ShapeLimits limits_;
  std::vector<const FieldDescriptor*> path_;
  int64_t values_ = 0;
};

}  // namespace

absl::Status CheckWireShape(absl::string_view bytes, const Descriptor& type,
                            const ShapeLimits& limits) {
  absl::Status status = ShapeWalk(limits).Walk(bytes, type);
  if (status.ok()) return status;
  return absl::InvalidArgumentError(absl::StrCat("the ", type.name(), " ", status.message()));
}

}  // namespace steadyhand::rpc
