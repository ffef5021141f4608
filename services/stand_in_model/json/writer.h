#pragma once

#include <concepts>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>

// JSON put together as text, because a script may ask for JSON that no library would write.
namespace steadyhand::stand_in {

class JsonField {
 public:
  // `json` is written as it is. If it is empty, the field is left out.
  JsonField(absl::string_view key, absl::string_view json);
  template <std::integral Number>
  JsonField(absl::string_view key, Number number) : JsonField(key, absl::StrCat(number)) {}
  // All the fields of a compact `object`.
  static JsonField AllOf(absl::string_view object);

  const std::string& text() const { return text_; }

 private:
  JsonField() = default;

  std::string text_;
};

using JsonFields = std::vector<JsonField>;

std::string JsonObject(const JsonFields& fields);
// An object whose first field is "type".
std::string TypedObject(absl::string_view type, const JsonFields& fields = {});
std::string JsonList(const std::vector<std::string>& items);
std::string JsonStrings(const std::vector<std::string>& texts);

}  // namespace steadyhand::stand_in
