#include "tests/fuzz/promises.h"

#include <memory>
#include <stdexcept>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/message.h>
#include <google/protobuf/stubs/common.h>

namespace steadyhand::fuzz {

void Require(bool holds, absl::string_view promise, absl::string_view seen) {
  if (holds) return;
  throw std::logic_error(absl::StrCat("broken promise: ", promise, ": ", absl::CHexEscape(seen)));
}

void RequireSame(absl::string_view one, absl::string_view other, absl::string_view promise) {
  if (one != other) Require(false, promise, absl::StrCat(one, " <> ", other));
}

void RequireUtf8(absl::string_view text) {
  Require(google::protobuf::internal::IsStructurallyValidUTF8(text.data(),
                                                              static_cast<int>(text.size())),
          "it is UTF-8", text);
}

void RequireReadable(const google::protobuf::Message& message) {
  const std::string bytes = message.SerializeAsString();
  const std::unique_ptr<google::protobuf::Message> copy(message.New());
  Require(copy->ParseFromString(bytes), "the message can be read again", bytes);
}

void RequireOk(const absl::Status& status) {
  Require(status.ok(), "it is accepted", status.message());
}

bool Accepted(const absl::Status& status) {
  if (status.ok()) return true;
  Require(!status.message().empty(), "a refusal has a cause");
  Require(!absl::IsInternal(status), "bad input is no internal error", status.message());
  RequireUtf8(status.message());
  return false;
}

Json RequireJson(absl::string_view text) {
  Json value = Json::parse(text.begin(), text.end(), nullptr, /*allow_exceptions=*/false);
  Require(!value.is_discarded(), "it is JSON", text);
  return value;
}

}  // namespace steadyhand::fuzz
